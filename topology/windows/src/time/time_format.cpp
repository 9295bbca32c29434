#include <teacup/errors.hpp>
#include <teacup/windows/time_format.hpp>

#include <array>
#include <charconv>
#include <cmath>

#include "time/decimal.hpp"
#include "time/written_time.hpp"
#include "time/zone.hpp"

namespace teacup::times {
namespace {

// A unit is ten to such a power of milliseconds.
constexpr int kPowerOfSeconds = 3;

std::optional<int> powerOf(std::string_view unit) {
  if (unit == "seconds") return kPowerOfSeconds;
  if (unit == "milliseconds") return 0;
  if (unit == "microseconds") return -3;
  if (unit == "nanoseconds") return -6;
  return std::nullopt;
}

[[noreturn]] void refuseTime(const Value& time, const std::string& cause) {
  throw Error("cannot read " + time.toString(80) + " as a time: " + cause);
}

std::string_view withoutSpaces(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
}

/// Returns the text of a string, or writes a number into `buffer`. A double gets the fewest digits that identify
/// it, which are those that its author wrote.
std::string_view textOf(const Value& time, std::array<char, 32>& buffer) {
  if (time.is(Value::Type::String)) return withoutSpaces(time.asString());

  char* const first = buffer.data();
  char* const last = first + buffer.size();
  if (time.is(Value::Type::Long)) return {first, std::to_chars(first, last, time.asLong()).ptr};
  if (!time.is(Value::Type::Double)) refuseTime(time, "a time must be a number or a string");
  if (!std::isfinite(time.asDouble())) refuseTime(time, "a time must be a finite number");
  return {first, std::to_chars(first, last, time.asDouble()).ptr};
}

/// Returns the whole seconds of what is written, and refuses a date or a time of day that does not exist.
WallTime wallTimeOf(const Value& time, const WrittenTime& written) {
  const std::chrono::year_month_day date = std::chrono::year(written.year) / written.month / written.day;
  if (!date.ok()) refuseTime(time, "the calendar has no such date; check the order of the month and the day");
  if (written.hour > 23 || written.minute > 59 || written.second > 59) {
    refuseTime(time, "the time of day must be from 00:00:00 to 23:59:59");
  }

  const std::chrono::local_days day(date);
  if (written.weekday && *written.weekday != std::chrono::weekday(day)) {
    refuseTime(time, "that date falls on another day of the week");
  }
  return day + std::chrono::hours(written.hour) + std::chrono::minutes(written.minute) +
         std::chrono::seconds(written.second);
}

Instant instantOf(const Value& time, const WrittenTime& written, const Zone& zone) {
  const WallTime wallTime = wallTimeOf(time, written);
  if (written.offset) {
    if (std::chrono::abs(*written.offset) >= std::chrono::days(1)) {
      refuseTime(time, "the offset from UTC must be less than 24 hours");
    }
    return Instant(wallTime.time_since_epoch()) - *written.offset;
  }

  const Zone::Showings showings = zone.showingsOf(wallTime);
  if (showings.count == 0) {
    refuseTime(time,
               "the clocks of " + zone.name() + " skip it; check the zone, or write the time with its offset");
  }
  if (showings.count > 1) {
    refuseTime(time, "the clocks of " + zone.name() + " show it twice; write the time with its offset, or in UTC");
  }
  return showings.first;
}

/// Returns whether the text is like "20240331" or "20240331091500", which is also a number of milliseconds.
bool isCompactDate(std::string_view text) {
  constexpr std::size_t kDate = 8;
  constexpr std::size_t kDateAndTime = 14;
  if (text.size() != kDate && text.size() != kDateAndTime) return false;
  if (text.find_first_not_of("0123456789") != std::string_view::npos) return false;
  const std::optional<WrittenTime> date = parseIso8601(text.substr(0, kDate));
  return date && date->year >= 1900 && date->year < 2100 &&
         (std::chrono::year(date->year) / date->month / date->day).ok();
}

}  // namespace
}  // namespace teacup::times

namespace teacup {

class TimeFormat::Reader {
 public:
  Reader(std::string_view format, std::string_view zone)
      : format_(format), power_(times::powerOf(format)), zone_(zone) {
    if (format.find('%') != std::string_view::npos) {
      pattern_.emplace(format);
    } else if (!power_ && format != "iso8601") {
      throw UsageError("the time format \"" + format_ +
                       R"(" is unknown: use "seconds", "milliseconds", "microseconds", "nanoseconds", "iso8601", )"
                       R"(or a pattern of strptime such as "%d/%m/%Y %H:%M:%S")");
    }
  }

  std::int64_t read(const Value& time, Rounding rounding) const {
    std::array<char, 32> buffer;
    const std::string_view text = times::textOf(time, buffer);
    if (power_) {
      const std::optional<times::Decimal> number = times::parseDecimal(text);
      if (number) return readNumber(time, *number, rounding);
    }

    const std::optional<times::WrittenTime> written = pattern_ ? pattern_->parse(text) : times::parseIso8601(text);
    if (!written) times::refuseTime(time, whyNotRead());
    const times::Instant second = times::instantOf(time, *written, zone_);
    const times::Decimal fraction{.fraction = written->fraction};
    return second.time_since_epoch().count() + *times::scale(fraction, times::kPowerOfSeconds, rounding);
  }

  std::string describe() const {
    if (!zone_.isUtc()) return format_ + " in " + zone_.name();
    return power_ == 0 ? "" : format_;
  }

  const std::string& format() const { return format_; }

 private:
  std::int64_t readNumber(const Value& time, const times::Decimal& number, Rounding rounding) const {
    const std::optional<std::int64_t> scaled = times::scale(number, *power_, rounding);
    if (!scaled) {
      times::refuseTime(time,
                        "as " + format_ + ", it is more than 2^62 ms from 1970; check the time format's unit");
    }
    return *scaled;
  }

  std::string whyNotRead() const {
    if (pattern_) return "it does not fit the pattern \"" + format_ + "\"";
    const std::string iso = R"(ISO 8601 text such as "2024-04-03T12:30:00Z")";
    const std::string pattern = R"(a pattern such as "%d/%m/%Y %H:%M:%S" as the time format)";
    if (power_) return "it is neither a number of " + format_ + " nor " + iso + "; name " + pattern;
    return "it is not " + iso + R"(; name a unit such as "seconds" or )" + pattern;
  }

  std::string format_;
  std::optional<int> power_;
  std::optional<times::Pattern> pattern_;
  times::Zone zone_;
};

TimeFormat::TimeFormat(std::string_view format, std::string_view zone)
    : reader_(std::make_shared<Reader>(format, zone)), takesMilliseconds_(times::powerOf(format) == 0) {}

std::int64_t TimeFormat::read(const Value& time, Rounding rounding) const {
  if (takesMilliseconds_ && time.is(Value::Type::Long)) {
    const std::int64_t number = time.asLong();
    if (number >= -kLimit && number <= kLimit) return number;
  }
  if (reader_) return reader_->read(time, rounding);

  if (time.is(Value::Type::String) && times::isCompactDate(times::withoutSpaces(time.asString()))) {
    times::refuseTime(time, R"(it may be a date or a number; name "milliseconds" or a pattern such as "%Y%m%d")");
  }
  // It is never destroyed, because a topology may still be running while the process exits.
  static const Reader* const kDefault = new Reader("milliseconds", "");
  return kDefault->read(time, rounding);
}

std::string TimeFormat::describe() const { return reader_ ? reader_->describe() : ""; }
std::string TimeFormat::format() const { return reader_ ? reader_->format() : ""; }

}  // namespace teacup
