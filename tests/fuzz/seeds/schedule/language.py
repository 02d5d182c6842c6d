# cdnasim schedule --tile 256x96x64 --layout NT --dtype bf16 --buffers 3
import os
@RegisterSchedule(tile_config=TileConfig(256, 96, 64, 2, 1, True, True, 0, 0), dtype_predicate=is16bit,
                  vector_widths=[8, 8, 8], matrix_inst=[16, 16, 32, 1], mfma_wave_group=[2, 2])
def _get_schedule(kernel, useLDSTr, TLDS):
    """Uses every part of the language."""
    def later(xs: list[int], by: int = 1) -> list:
        return [x + by for x in xs if x not in (3, 4)]
    a = b = list(range(0, 30, 2))
    a += [1 if 0 < 3 <= 2 else 2 ** 3, max(3, 9), min([4, 5]), sum(v for v in b), *[-7 // 2 % 5, 1 << 4 >> 1]]
    for i, v in enumerate(zip(reversed(a[1::2]), sorted(b[-2:]))):
        a.append(abs(i * v[0]) + count_items(a, sv=2, ev=5) + inflight(a, 3))
    d = dict(x=1, y=later(a, by=3))
    d.update({'z': "a %s" % f"{a}"})
    pairs = [d.get(k, 0) for k, _ in d.items()] + duplicate_list_items([1, 5], 3, 1) * len(deepcopy(b))
    sync = SyncSchedule()
    sync.add(23, dscnt=0, vlcnt=3, barrier=True, comment='all')
    if isTN(kernel) and TLDS == 1:
        return False, None
    elif isNT(kernel) and useLDSTr:
        kernel["SwapGlobalReadOrder"] = False
        optSchedule = {
            'SYNC': [sync.get_indicies()], 'SNOP': [[3]],
            'GRIncA': [[0] * 9], 'GRIncB': [[1] * 9],
            'LRA0': [create_range(0, 8)], 'LRB0': [create_range(min_val=9, num=6, repeat=1)],
            'GRA': [create_range(24, 8, 47)], 'GRB': [[35] * 6],
            'LRA1': [[40] * 16], 'LRB1': [[42] * 6],
            'LRSA': [[26, 26, 26, 27]], 'LRSB': [[27]], 'LWSA': [[44] * 3], 'LWSB': [[]], 'LCC': [[46, 46]],
        }
        switch_A_B_schedule(optSchedule)
    return True, ScheduleInfo(1, 48, optSchedule, sync.get_code(), 11, 11, mfmaReorder=list(range(48)),
                              snopCode=[SNop(0)])
