#include "bench/process.hpp"

#include <teacup/text.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <future>

namespace bench {

ScratchFile::ScratchFile(std::string_view name)
    : path(std::filesystem::temp_directory_path() / text::cat("teacup-bench-", ::getpid(), "-", name)) {}

ScratchFile::~ScratchFile() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Process::Process(std::vector<std::string> command, const std::string& output) : name_(command[0]) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& argument : command) argv.push_back(argument.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int error = ::posix_spawnp(&id_, argv[0], &files, nullptr, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&files);
  check(error == 0, name_ + " cannot be started");
}

// The peak that wait4 reports would include this process's memory, from before the exec.
double Process::await() {
  std::future<int> status = std::async(std::launch::async, [this] {
    int result = -1;
    ::waitpid(id_, &result, 0);
    return result;
  });
  double kibibytes = 0;
  while (status.wait_for(10ms) != std::future_status::ready) {
    std::ifstream file(text::cat("/proc/", id_, "/status"));
    for (std::string word; file >> word;) {
      if (word == "VmHWM:") file >> kibibytes;
    }
  }
  check(status.get() == 0, name_ + " failed");
  return kibibytes * 1024 / 1e6;
}

}  // namespace bench
