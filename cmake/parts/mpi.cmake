# weft builds and runs without MPI. With it, there is a module that weft loads under mpiexec.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(weft_mpi MODULE src/packet/mpi/mpi_processes.cpp)
  target_include_directories(weft_mpi PRIVATE src)
  target_link_libraries(weft_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(weft weft_mpi)
endif()
