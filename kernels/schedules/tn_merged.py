# The TN loop, with the indices of https://github.com/ROCm/rocm-libraries/pull/2717.
# Measured there on a gfx950: 77.8% MFMA efficiency.
# cdnasim schedule --tile 256x96x64 --layout TN --dtype bf16 --buffers 2
syncTable = [
    -1, SWaitCnt(dscnt=2, vlcnt=-1, vscnt=-1, comment="LRA1 and the first tile of LRB1"),
     7, SWaitCnt(dscnt=7, vlcnt=-1, vscnt=-1, comment="the second tile of LRB1"),
    15, SWaitCnt(dscnt=1, vlcnt=-1, vscnt=-1, comment="the rest of LRB1, and LRA0"),
    15, SBarrier(comment=""),
    23, SWaitCnt(dscnt=2, vlcnt=-1, vscnt=-1, comment="the first tile of LRB0"),
    29, SWaitCnt(dscnt=0, vlcnt=-1, vscnt=-1, comment="the rest of LRB0"),
    29, SBarrier(comment=""),
    35, SWaitCnt(dscnt=-1, vlcnt=11, vscnt=-1, comment="the last GRA"),
    35, SBarrier(comment=""),
    42, SWaitCnt(dscnt=-1, vlcnt=11, vscnt=-1, comment="the last GRB"),
    42, SBarrier(comment=""),
]
syncCode = syncTable[1::2]
optSchedule = {
    'SYNC':   [syncTable[::2]],
    'GRIncA': [[1, 1, 2, 2, 3, 3, 3, 4, 4]],
    'GRIncB': [[5, 5, 6, 6, 6, 7, 7, 8, 8]],
    'LRA0':   [[1, 2, 3, 4, 5, 6, 8, 10],
               [1, 2, 3, 4, 5, 6, 9, 11]],
    'LRB0':   [[12, 16, 18],
               [13, 17, 19]],
    'GRB':    [[36, 36, 38, 38, 40, 40],
               [37, 37, 39, 39, 41, 41]],
    'GRA':    [[16, 16, 18, 18, 20, 20, 22, 22, 24, 24, 26, 26, 28, 28, 30, 30],
               [17, 17, 19, 19, 21, 21, 23, 23, 25, 25, 27, 27, 29, 29, 31, 31]],
    'LRA1':   [[36, 37, 38, 39, 40, 41, 42, 43]],
    'LRB1':   [[44, 45, 46]],
    'LRSA':   [[30]],
    'LRSB':   [[31]],
    'LWSA':   [[32]],
    'LWSB':   [[42]],
    'LCC':    [[47, 47]],
}
nglshift = nllshift = 11
opt1 = ScheduleInfo(2, 48, optSchedule, syncCode, nglshift, nllshift)
