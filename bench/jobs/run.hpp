#pragma once

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>

// Every engine is a program "ENGINE JOB DATA OUT". It runs the job once to warm up, three times on the clock, and
// once with its input paced at half of the median speed. Run N writes its rows to OUT/N. It prints "seconds S" for
// each timed run, and for the last "pace BLOCKS_A_SECOND" and "arrival MARK SECONDS" for each mark of its results.
// bench/java/JobRun.java is the same for Java.
namespace bench::jobs {

/// DATA/blocks is made of these. No record spans two.
inline constexpr std::size_t kBlockBytes = 64 << 10;

/// One run of a job: its input, its clock and its output. Any thread may use it.
class Run {
 public:
  using Clock = std::chrono::steady_clock;
  /// With room behind the block for a parser that reads ahead.
  struct Buffer {
    std::string bytes = std::string(kBlockBytes + 64, '\0');
  };

  /// `pace` is in blocks a second, or 0 for as fast as it goes.
  Run(const std::string& data, const std::string& rows, double pace)
      : data_(data),
        pace_(pace),
        blocks_(std::filesystem::file_size(data + "/blocks") / kBlockBytes),
        file_(::open((data + "/blocks").c_str(), O_RDONLY)),
        rows_(rows) {}
  ~Run() { ::close(file_); }

  const std::string& data() const { return data_; }
  bool isPaced() const { return pace_ != 0; }
  std::size_t blocks() const { return blocks_; }
  /// The clock starts when it is first asked.
  Clock::time_point dueTime(std::size_t block) {
    std::call_once(started_, [this] { start_ = Clock::now(); });
    const std::chrono::duration<double> offset(pace_ == 0 ? 0 : static_cast<double>(block) / pace_);
    return start_ + std::chrono::duration_cast<Clock::duration>(offset);
  }
  /// It waits until the block is due.
  std::string_view read(std::size_t block, Buffer& buffer) {
    std::this_thread::sleep_until(dueTime(block));
    if (::pread(file_, buffer.bytes.data(), kBlockBytes, static_cast<off_t>(block * kBlockBytes)) != kBlockBytes)
      throw teacup::Error("cannot read a block");
    return {buffer.bytes.data(), kBlockBytes};
  }

  /// Numbers and texts, with spaces between.
  template <class... Cells>
  void write(const Cells&... cells) {
    const std::scoped_lock lock(mutex_);
    (append(cells), ...);
    pending_.back() = '\n';
    if (pending_.size() >= kBlockBytes) rows_ << pending_, pending_.clear();
  }
  /// A result has come for the window with that end, or with that count of the word that ends each block.
  void arrive(std::int64_t mark) {
    if (pace_ == 0) return;
    const std::scoped_lock lock(mutex_);
    arrivals_[mark] = std::chrono::duration<double>(Clock::now() - start_).count();
  }
  /// All results have come. What is written after that is not timed.
  void stop() { seconds_ = std::chrono::duration<double>(Clock::now() - start_).count(); }

  double seconds() const { return seconds_; }
  const std::map<std::int64_t, double>& arrivals() const { return arrivals_; }
  void close() {
    if (!(rows_ << pending_ << std::flush)) throw teacup::Error("cannot write the rows");
  }

 private:
  void append(std::string_view text) { pending_.append(text) += ' '; }
  void append(std::int64_t number) {
    std::array<char, 24> digits{};
    append({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }

  std::string data_;
  double pace_, seconds_ = 0;
  std::size_t blocks_;
  int file_;
  std::once_flag started_;
  Clock::time_point start_;
  std::mutex mutex_;
  std::ofstream rows_;
  std::string pending_;
  std::map<std::int64_t, double> arrivals_;
};

/// By "ENGINE/JOB".
using Programs = std::map<std::string, void (*)(Run&)>;
void addLoops(Programs& programs);
void addTbbPrograms(Programs& programs);
void addStreams(Programs& programs);

}  // namespace bench::jobs
