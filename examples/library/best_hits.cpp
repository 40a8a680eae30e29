// Prints the best hit of each protein in a file: the query's identifier, the subject's, and the raw score.
#include <iostream>
#include <shardblast/shardblast.hpp>

namespace {

std::string identifier(const std::string& title) { return title.substr(0, title.find(' ')); }

void print_best_hit(const shardblast::QueryResult& query) {
  if (query.hits.empty()) return;
  const shardblast::Hit& best = query.hits.front();
  std::cout << identifier(query.title) << '\t' << identifier(best.title) << '\t' << best.hsps.front().score
            << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: best_hits QUERIES DATABASE\n";
    return 1;
  }
  try {
    const shardblast::SearchOptions options{.program = shardblast::Program::kBlastp, .evalue = 1e-3};
    shardblast::search(argv[1], argv[2], options, shardblast::RunOptions{}, print_best_hit);
    return 0;
  } catch (const shardblast::Error& error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.fault());
  }
}
