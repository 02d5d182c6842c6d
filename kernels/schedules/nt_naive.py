# The NT loop with each stream in one block and full waits: a starting point for --optimize.
# cdnasim schedule --tile 256x96x64 --layout NT --dtype bf16 --buffers 3
syncs = SyncSchedule()
syncs.add(-1, dscnt=0, comment="LRA1 and LRB1")
syncs.add(23, dscnt=0, vlcnt=0, barrier=True, comment="everything")
optSchedule = {
    'SYNC':   [syncs.get_indicies()],
    'GRIncA': [[0] * 9],
    'GRIncB': [[0] * 9],
    'LRA0':   [[0] * 16],
    'LRB0':   [[0] * 6],
    'LRSA':   [[23] * 4],
    'LRSB':   [[23]],
    'GRA':    [[24] * 16],
    'GRB':    [[24] * 6],
    'LWSA':   [[24] * 3],
    'LWSB':   [[]],
    'LRA1':   [[24] * 16],
    'LRB1':   [[24] * 6],
    'LCC':    [[47] * 2],
}
nglshift = nllshift = 11
opt1 = ScheduleInfo(1, 48, optSchedule, syncs.get_code(), nglshift, nllshift)
