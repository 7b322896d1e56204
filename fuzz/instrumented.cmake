# An initial cache, for cmake -C. It adds two build types with AddressSanitizer and UndefinedBehaviorSanitizer.
set(ignored ${CMAKE_CURRENT_LIST_DIR}/libraries.ignore)
string(JOIN " " checks
  -fsanitize=address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
  "\"-fsanitize-ignorelist=${ignored}\"" -Wno-unused-command-line-argument)

# For the tests. Optimising would double the time that it takes to compile, and CI has no room for that.
set(CMAKE_CXX_FLAGS_SANITIZE ${checks} CACHE STRING "")
set(CMAKE_CXX_FLAGS_FUZZ
  "${checks} -O1 -gline-tables-only -fsanitize=fuzzer-no-link \"-fsanitize-coverage-ignorelist=${ignored}\"" CACHE STRING "")

set(CMAKE_C_COMPILER clang CACHE STRING "")
set(CMAKE_CXX_COMPILER clang++ CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS -fuse-ld=lld CACHE STRING "")
