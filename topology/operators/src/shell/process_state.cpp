#include "shell/process_state.hpp"

#include <teacup/text.hpp>

#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <filesystem>
#include <fstream>

namespace teacup {
namespace {

enum class ThreadWait { ForThePipe, ForAnotherThread, ForNothingKnown };

// proc(5): the file has the number of the call that the thread is blocked in, and its arguments.
ThreadWait waitOf(const std::filesystem::path& thread, const struct stat& pipe) {
  std::ifstream file(thread / "syscall");
  long call = 0;
  std::array<std::uint64_t, 4> arguments{};
  file >> call >> std::hex;
  for (std::uint64_t& argument : arguments) file >> argument;
  if (!file) return ThreadWait::ForNothingKnown;
  if (call == SYS_wait4 || call == SYS_waitid || (call == SYS_futex && arguments[3] == 0)) {
    return ThreadWait::ForAnotherThread;
  }
  struct stat source {};
  const bool reads =
      call == SYS_read && ::stat((thread / "fd" / std::to_string(arguments[0])).c_str(), &source) == 0;
  const bool readsThePipe = reads && source.st_dev == pipe.st_dev && source.st_ino == pipe.st_ino;
  return readsThePipe ? ThreadWait::ForThePipe : ThreadWait::ForNothingKnown;
}

}  // namespace

bool isBlockedOnPipe(pid_t process, int pipe) {
  struct stat status {};
  if (::fstat(pipe, &status) != 0) return false;
  bool anyReads = false;
  std::vector<pid_t> left{process};
  while (!left.empty()) {
    std::error_code error;
    std::filesystem::directory_iterator thread(text::cat("/proc/", left.back(), "/task"), error);
    left.pop_back();
    for (; !error && thread != std::filesystem::directory_iterator(); thread.increment(error)) {
      const ThreadWait wait = waitOf(thread->path(), status);
      if (wait == ThreadWait::ForNothingKnown) return false;
      anyReads |= wait == ThreadWait::ForThePipe;
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) left.push_back(child);
    }
    if (error) return false;
  }
  return anyReads;
}

}  // namespace teacup
