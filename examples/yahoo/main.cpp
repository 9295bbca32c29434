// The Yahoo streaming benchmark: each campaign's views in windows of 10 s, exactly once, from a file into SQLite.
// After any kill, the same command goes on from the last checkpoint.
#include <teacup/teacup.hpp>

#include <filesystem>

#include "job.hpp"

static void submit(const std::vector<std::string>& args) {
  if (args.size() != 3) throw teacup::Error("it takes EVENTS.jsonl ADS.csv OUT.db");
  const std::string &out = args[2], state = out + ".state";
  if (!std::filesystem::exists(out)) {  // The counts were deleted, so they are made anew.
    for (const char* suffix : {".state", ".state-journal", "-wal", "-shm"}) std::filesystem::remove(out + suffix);
  }
  teacup::Config conf{{"topology.state.provider", "sqlite"}, {"topology.state.provider.config", state}};
  teacup::StormSubmitter::submitTopology("yahoo", conf, yahoo::job(args[0], args[1], out));
}

int main(int argc, char** argv) {
  return teacup::run(argc, argv, submit, "Counts each campaign's views: yahoo EVENTS.jsonl ADS.csv OUT.db");
}
