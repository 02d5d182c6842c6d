# A TN loop for the 256x256x64 tile, written with TensileLite's helpers.
# cdnasim schedule --tile 256x256x64 --layout TN --dtype bf16 --buffers 2
numMfma = 128
half = numMfma // 2
lra0 = create_range(0, 8, step=2, repeat=1)
lrb0 = create_range(max(lra0) + 2, 8, step=2, repeat=1)
freed = max(lrb0) + 6
gra = create_range(freed, 8, step=5)
grb = create_range(max(gra) + 5, 8, step=5)
filled = half + 24
loads = gra[1::2] + grb[1::2]

syncs = SyncSchedule()
syncs.add(-1, dscnt=0, comment="LRA1 and LRB1")
syncs.add(freed, dscnt=0, barrier=True, comment="LRA0 and LRB0, before their buffer is loaded again")
syncs.add(filled, vlcnt=inflight(loads, filled), barrier=True, comment="the last iteration's loads")

optSchedule = {
    'SYNC':   [syncs.get_indicies()],
    'GRIncA': [create_range(1, 3, step=2, repeat=3)],
    'GRIncB': [create_range(7, 3, step=2, repeat=3)],
    'LRA0':   [lra0, [i + 1 for i in lra0]],
    'LRB0':   [lrb0, [i + 1 for i in lrb0]],
    'GRA':    [gra, [i + 1 for i in gra]],
    'GRB':    [grb, [i + 1 for i in grb]],
    'LRSA':   [[half]],
    'LRSB':   [[half]],
    'LRA1':   [create_range(filled, 8, step=2, repeat=1)],
    'LRB1':   [create_range(filled + 16, 8, step=2, repeat=1)],
    'LWSA':   [[numMfma - 4]],
    'LWSB':   [[numMfma - 4]],
    'LCC':    [[numMfma - 2] * 2],
}
nglshift = nllshift = len(loads)
opt1 = ScheduleInfo(2, numMfma, optSchedule, syncs.get_code(), nglshift, nllshift)
