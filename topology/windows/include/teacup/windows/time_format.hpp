#pragma once

#include <teacup/values/value.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace teacup {

/// A length of time that follows the wall clock of a time zone. Weeks start on Monday.
enum class CalendarUnit { Day, Week, Month };

/// Says how a field spells its time, and reads that time as milliseconds since 1970. It refuses a time that is
/// wrong or ambiguous, and never guesses. A copy is cheap, and any number of threads may read through one object.
///
///     TimeFormat format("%d/%m/%Y %H:%M", "Europe/Paris");
///     format.read("01/01/1970 01:01", TimeFormat::Rounding::Down);  // 60000
class TimeFormat {
 public:
  /// Says what to do with a fraction of a millisecond. Down is towards the past, also before 1970.
  enum class Rounding { Down, Up };

  /// No time is further from 1970 than this many milliseconds.
  static constexpr std::int64_t kLimit = std::int64_t{1} << 62;

  /// Reads a number of milliseconds, or ISO 8601 text.
  TimeFormat() = default;
  ///@{
  /// `format` is one of these:
  /// - "seconds", "milliseconds", "microseconds" or "nanoseconds", for a number in that unit or ISO 8601 text;
  /// - "iso8601", for such text only;
  /// - a pattern of strptime with a year, a month and a day, such as "%d/%m/%Y %H:%M:%S". Its %S also reads a
  /// fraction.
  ///
  /// Text that has no offset is in `zone`, which is an IANA name such as "Europe/Paris", or in UTC if that is
  /// empty. Any other format or zone throws UsageError.
  TimeFormat(std::string_view format, std::string_view zone = "");
  TimeFormat(const char* format) : TimeFormat(std::string_view(format)) {}
  TimeFormat(const std::string& format) : TimeFormat(std::string_view(format)) {}
  ///@}

  /// Throws teacup::Error, which quotes the value, if it is no time in this format or lies beyond kLimit.
  std::int64_t read(const Value& time, Rounding rounding) const;

  /// Returns whether read() gives back an integer as it is. A caller that skips read() must check kLimit itself.
  bool takesMilliseconds() const { return takesMilliseconds_; }

  /// Returns "" for the default, and otherwise text such as "seconds" or "iso8601 in Europe/Paris". Checkpoints
  /// store this text, so its wording must not change.
  std::string describe() const;
  /// Returns the format as it was given, without the zone, or "" for the default.
  std::string format() const;

 private:
  class Reader;

  std::shared_ptr<const Reader> reader_;  // It is null for the default, which therefore allocates nothing.
  bool takesMilliseconds_ = true;
};

}  // namespace teacup
