# nt_draft.py with the B loads just before the wait at 26.
# cdnasim schedule --tile 256x96x64 --layout NT --dtype bf16 --buffers 3
syncTable = [
    -1, SWaitCnt(dscnt=0, vlcnt=-1, vscnt=-1, comment="LRA1 and LRB1"),
     9, SWaitCnt(dscnt=0, vlcnt=-1, vscnt=-1, comment="LRA0"),
     9, SBarrier(comment=""),
    20, SWaitCnt(dscnt=0, vlcnt=-1, vscnt=-1, comment="LRB0"),
    26, SWaitCnt(dscnt=0, vlcnt=11, vscnt=-1, comment="the last GRA"),
    26, SBarrier(comment=""),
    41, SWaitCnt(dscnt=-1, vlcnt=11, vscnt=-1, comment="the last GRB"),
    41, SBarrier(comment=""),
]
syncCode = syncTable[1::2]
optSchedule = {
    'SYNC':   [syncTable[::2]],
    'GRIncA': [[0, 0, 0, 1, 1, 1, 2, 2, 2]],
    'GRIncB': [[3, 3, 3, 4, 4, 4, 5, 5, 5]],
    'LRA0':   [[0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8]],
    'LRB0':   [[9, 11, 13, 15, 17, 19]],
    'GRA':    [[10, 10, 12, 12, 14, 14, 16, 16, 18, 18, 20, 20, 22, 22, 24, 24]],
    'GRB':    [[24, 24, 25, 25, 25, 25]],
    'LRA1':   [[27, 27, 28, 28, 30, 30, 31, 31, 33, 33, 34, 34, 36, 37, 38, 39]],
    'LRB1':   [[42, 43, 44, 45, 46, 47]],
    'LRSA':   [[25, 25, 25, 25]],
    'LRSB':   [[25]],
    'LWSA':   [[40, 40, 40]],
    'LWSB':   [[]],
    'LCC':    [[47, 47]],
}
nglshift = nllshift = 11
opt1 = ScheduleInfo(1, 48, optSchedule, syncCode, nglshift, nllshift)
