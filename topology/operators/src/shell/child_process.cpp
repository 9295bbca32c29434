#include "shell/child_process.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "shell/process_state.hpp"

namespace teacup {
namespace {

[[noreturn]] void cannotStart(int error) {
  throw Error("cannot be started: " + std::generic_category().message(error));
}

struct ChildPipe {
  Descriptor parentEnd;
  Descriptor childEnd;
};

ChildPipe openPipe(bool parentWrites) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) cannotStart(errno);
  if (!parentWrites) return {Descriptor(ends[0]), Descriptor(ends[1])};
  ::fcntl(ends[1], F_SETFL, O_NONBLOCK);
  return {Descriptor(ends[1]), Descriptor(ends[0])};
}

/// Has the program's own descriptors stay behind at an exec, where the system can do that in one call.
void keepDescriptorsBack() {
#ifdef SYS_close_range
  constexpr unsigned kCloseOnExec = 4;  // Older C libraries have neither the call nor its flag.
  ::syscall(SYS_close_range, 3U, ~0U, kCloseOnExec);
#endif
}

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& added) {
  std::vector<std::string> variables;
  for (char** own = ::environ; *own != nullptr; ++own) {
    if (!added.contains(std::string(*own, std::strcspn(*own, "=")))) variables.emplace_back(*own);
  }
  for (const auto& [name, value] : added) variables.push_back(text::cat(name, "=", value));
  return variables;
}

/// Returns the strings as exec takes them, with a null at the end.
std::vector<char*> pointersTo(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& one) { return const_cast<char*>(one.c_str()); });
  return pointers;
}

/// Closes the descriptor at the end of its input.
std::string readAvailable(Descriptor& from) {
  std::array<char, 65536> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t got = ::read(from.get(), piece.data(), piece.size());
  if (got > 0) return {piece.data(), static_cast<std::size_t>(got)};
  if (got == 0 || errno != EINTR) from = Descriptor();
  return "";
}

}  // namespace

ChildProcess::ChildProcess(const detail::ChildLaunch& launch, LineSink onErrorLine)
    : onErrorLine_(std::move(onErrorLine)) {
  if (!launch.folder.empty() && ::access(launch.folder.c_str(), X_OK) != 0) {
    throw Error(text::cat("cannot be started in ", text::quote(launch.folder), ": ",
                          std::generic_category().message(errno)));
  }
  const std::vector<std::string> variables = environmentWith(launch.environment);
  const std::vector<char*> arguments = pointersTo(launch.command);
  const std::vector<char*> environment = pointersTo(variables);
  ChildPipe input = openPipe(true);
  ChildPipe output = openPipe(false);
  ChildPipe errors = openPipe(false);
  ChildPipe failure = openPipe(false);  // It carries errno if the exec fails.
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) cannotStart(errno);
  if (pid_ == 0) {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    ::dup2(input.childEnd.get(), STDIN_FILENO);
    ::dup2(output.childEnd.get(), STDOUT_FILENO);
    ::dup2(errors.childEnd.get(), STDERR_FILENO);
    keepDescriptorsBack();
    if (launch.folder.empty() || ::chdir(launch.folder.c_str()) == 0) {
      ::execvpe(arguments[0], arguments.data(), environment.data());
    }
    const int error = errno;
    const bool hasReported = ::write(failure.childEnd.get(), &error, sizeof error) > 0;
    ::_exit(hasReported ? 127 : 126);
  }
  failure.childEnd = Descriptor();
  int error = 0;
  while (::read(failure.parentEnd.get(), &error, sizeof error) < 0 && errno == EINTR) {
  }
  if (error != 0) {
    stop(0);
    cannotStart(error);
  }
  input_ = std::move(input.parentEnd);
  inputsOtherEnd_ = std::move(input.childEnd);
  output_ = std::move(output.parentEnd);
  errors_ = std::move(errors.parentEnd);
}

bool ChildProcess::awaitsInput() const {
  int unread = 0;
  return unwritten_.empty() && ::ioctl(input_.get(), FIONREAD, &unread) == 0 && unread == 0 &&
         isBlockedOnPipe(pid_, input_.get());
}

void ChildProcess::writeInput() {
  const ssize_t sent = ::write(input_.get(), unwritten_.data() + written_, unwritten_.size() - written_);
  const bool hasFailed = sent < 0 && errno != EAGAIN && errno != EINTR;
  if (sent >= 0) written_ += static_cast<std::size_t>(sent);
  if (written_ == unwritten_.size() || hasFailed) {
    unwritten_.clear();
    written_ = 0;
  }
}

void ChildProcess::reportErrorLine() {
  const std::string line = std::exchange(errorLine_, {});
  onErrorLine_(line);
}

void ChildProcess::readErrors() {
  constexpr std::size_t kTail = 2048;
  constexpr std::size_t kLongestLine = 4096;
  const std::string piece = readAvailable(errors_);
  errorTail_ += piece;
  if (errorTail_.size() > kTail) errorTail_.erase(0, errorTail_.size() - kTail);
  for (const char byte : piece) {
    if (byte != '\n' && byte != '\r') errorLine_ += byte;
    if ((byte == '\n' && !errorLine_.empty()) || errorLine_.size() == kLongestLine) reportErrorLine();
  }
}

std::string ChildProcess::exchange(int milliseconds) {
  std::array<pollfd, 3> wanted = {{{unwritten_.empty() ? -1 : input_.get(), POLLOUT, 0},
                                   {output_.get(), POLLIN, 0},
                                   {errors_.get(), POLLIN, 0}}};
  if (::poll(wanted.data(), wanted.size(), milliseconds) <= 0) return "";
  if (wanted[0].revents != 0) writeInput();
  if (wanted[2].revents != 0) readErrors();
  return wanted[1].revents != 0 ? readAvailable(output_) : "";
}

std::string ChildProcess::stop(int milliseconds) {
  constexpr int kSlice = 5;
  if (pid_ <= 0) return "";
  input_ = Descriptor();
  unwritten_.clear();
  const auto hasExited = [this] {  // It stays unreaped, so that its group's id cannot go to another.
    siginfo_t info{};
    return ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  };
  for (int waited = 0; waited < milliseconds && !hasExited(); waited += kSlice) exchange(kSlice);
  exchange(0);
  if (!errorLine_.empty()) reportErrorLine();
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  int status = 0;
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  return WIFEXITED(status) ? text::cat("exited with status ", WEXITSTATUS(status))
                           : text::cat("was ended by signal ", WTERMSIG(status));
}

}  // namespace teacup
