// Word count as a user runs it: the whole process, from a file to its printed table.
#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "bench/support.hpp"

namespace bench {
namespace {

/// Removed when the process ends.
struct ScratchFile {
  explicit ScratchFile(std::string_view name)
      : path(std::filesystem::temp_directory_path() / text::cat("teacup-bench-", ::getpid(), "-", name)) {}
  ~ScratchFile() { ::unlink(path.c_str()); }
  std::string path;
};

const std::string& corpusFile() {
  static const ScratchFile kFile("corpus");
  if (!std::filesystem::exists(kFile.path)) writeTextFile(kFile.path, text::join(Corpus::get().lines, "\n") + "\n");
  return kFile.path;
}

void runToFile(std::vector<std::string> command, const std::string& output) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& argument : command) argv.push_back(argument.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = ::posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&files);
  if (status == 0) ::waitpid(child, &status, 0);
  check(status == 0, command[0] + " failed");
}

void addProgram(const std::string& name, const std::vector<std::string>& command) {
  add("program/" + name, 7, [command] {
    std::vector<std::string> whole = command;
    whole.push_back(corpusFile());
    const ScratchFile output("counts");
    const double seconds = timed([&] { runToFile(whole, output.path); });
    std::vector<word_count::WordCounts> counts(1);
    std::istringstream table(readTextFile(output.path, SIZE_MAX));
    for (std::string word; table >> word;) table >> counts[0][word];
    Corpus::get().verify(counts, 1);
    return Figures{{"per_second", static_cast<double>(Corpus::get().words) / seconds}};
  });
}

void addPrograms() {
  addProgram("awk", {"awk", R"({ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) print w "\t" n[w] })"});
  addProgram("wordcount", {TEACUP_WORDCOUNT});
  addProgram("wordcount_acked", {TEACUP_WORDCOUNT, "--ack"});
}

const Suite kPrograms(addPrograms);

}  // namespace
}  // namespace bench
