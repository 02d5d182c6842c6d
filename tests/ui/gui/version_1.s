; The input of version_1.cdnawork. Every lane reads bank 0.
	v_lshlrev_b32 v1, 7, v0
	ds_read_b32 v2, v1
	s_waitcnt lgkmcnt(0)
	v_add_u32 v3, v2, v2
