cdnasim_tests(exec_alu cdnasim_exec)
