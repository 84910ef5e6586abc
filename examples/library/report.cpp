// Runs a scenario in this process, prints its results and saves its report.
#include <fstream>
#include <iostream>
#include <weft/run.hpp>

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: report SCENARIO PAGE [KEY=VALUE ...]\n";
    return 2;
  }
  try {
    const weft::RunReply reply =
        weft::run({.scenario = argv[1], .set = {argv + 3, argv + argc}, .report = true});
    std::cout << reply.json;
    if (!(std::ofstream(argv[2]) << reply.report << std::flush)) {
      std::cerr << "cannot write " << argv[2] << '\n';
      return 1;
    }
    return reply.completed ? 0 : 3;
  } catch (const weft::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
