# What `--optimize` made of nt_naive.py. It has not been run on a GPU.
# cdnasim schedule --tile 256x96x64 --layout NT --dtype bf16 --buffers 3 --wave-group 2x2 --vector-widths 8,8
syncTable = [
     -1, SWaitCnt(dscnt=4, vlcnt=-1, vscnt=-1, comment="for LRA1, LRB1"),
      7, SWaitCnt(dscnt=7, vlcnt=-1, vscnt=-1, comment="for LRB1"),
     23, SWaitCnt(dscnt=3, vlcnt=-1, vscnt=-1, comment="for LRA0, LRB0"),
     27, SWaitCnt(dscnt=-1, vlcnt=8, vscnt=-1, comment="for GRA"),
     27, SBarrier(comment=""),
     31, SWaitCnt(dscnt=3, vlcnt=-1, vscnt=-1, comment="for LRB0"),
     41, SWaitCnt(dscnt=14, vlcnt=9, vscnt=-1, comment="for GRB"),
     41, SBarrier(comment=""),
]
syncCode = syncTable[1::2]
optSchedule = {
    'SYNC':   [syncTable[::2]],
    'GRIncA': [[1, 1, 1, 2, 2, 2, 3, 3, 3]],
    'GRIncB': [[4, 4, 4, 5, 5, 5, 6, 7, 7]],
    'LRA0':   [[0, 1, 1, 2, 3, 4, 5, 7, 7, 9, 9, 10, 10, 12, 13, 13],
               [2, 3, 3, 4, 5, 6, 6, 8, 8, 10, 10, 11, 12, 13, 14, 14]],
    'LRB0':   [[16, 17, 17, 20, 21, 21],
               [17, 17, 18, 20, 22, 23]],
    'LRSA':   [[14, 14, 14, 14],
               [15, 15, 16, 16]],
    'LRSB':   [[41],
               [42]],
    'GRA':    [[8, 8, 11, 11, 13, 15, 17, 17, 17, 22, 25, 28, 29, 30, 33, 33],
               [9, 9, 13, 13, 14, 16, 19, 19, 24, 24, 26, 26, 30, 31, 34, 34]],
    'GRB':    [[35, 36, 42, 42, 44, 45],
               [38, 39, 41, 41, 45, 46]],
    'LWSA':   [[37, 37, 39],
               [38, 38, 40]],
    'LWSB':   [[]],
    'LRA1':   [[28, 28, 29, 30, 31, 32, 32, 33, 34, 34, 36, 37, 38, 38, 39, 40],
               [29, 29, 30, 31, 32, 33, 33, 34, 35, 35, 36, 37, 39, 39, 40, 41]],
    'LRB1':   [[43, 43, 44, 44, 45, 46],
               [44, 44, 45, 45, 46, 47]],
    'LCC':    [[43, 47]],
}
numMfma = 48
nglshift = 11
nllshift = 11
opt1 = ScheduleInfo(2, numMfma, optSchedule, syncCode, nglshift, nllshift, nllZeroDscnt=True)
