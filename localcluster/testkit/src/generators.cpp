#include <teacup/errors.hpp>
#include <teacup/testkit/generators.hpp>
#include <teacup/text.hpp>

#include <cmath>
#include <ctime>

namespace teacup::testkit {
namespace gen {
namespace {

/// Returns a number from 0 to `most`, both included.
std::uint64_t upTo(Random& random, std::uint64_t most) {
  return most == UINT64_MAX ? random.next() : random.next() % (most + 1);
}

/// Writes times in one format.
class TimeWriter {
 public:
  explicit TimeWriter(const TimeFormat& format)
      : reader_(format), format_(format.format().empty() ? "milliseconds" : format.format()) {}

  const std::string& format() const { return format_; }

  /// Returns the least difference, in milliseconds, that the format can show.
  std::int64_t resolution() const {
    if (format_ == "seconds") return 1000;
    if (!isPattern()) return 1;
    if (has({"%S", "%T", "%s"})) return 1000;
    if (has({"%M", "%R"})) return 60'000;
    return has({"%H", "%I"}) ? 3'600'000 : 86'400'000;
  }

  /// Returns the moment that a window takes the time for, unless the clocks of its zone skip it or show it twice.
  std::optional<std::int64_t> momentOf(std::int64_t milliseconds) const {
    try {
      return reader_.read(write(milliseconds), TimeFormat::Rounding::Down);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// A number counts from 0, which is easy to read. A date counts from 2024-04-15.
  Value write(std::int64_t milliseconds) const {
    constexpr std::time_t kFirstDay = 1'713'139'200;
    if (format_ == "seconds") return milliseconds / 1000;
    if (format_ == "milliseconds") return milliseconds;
    if (format_ == "microseconds") return milliseconds * 1000;
    if (format_ == "nanoseconds") return milliseconds * 1'000'000;
    const std::time_t seconds = kFirstDay + milliseconds / 1000;
    std::tm parts{};
    gmtime_r(&seconds, &parts);
    const std::string fraction = std::to_string(1000 + milliseconds % 1000).substr(1);
    const std::string pattern = isPattern() ? format_ : "%Y-%m-%dT%H:%M:%S." + fraction + "Z";
    std::array<char, 256> written{};
    return std::string_view(written.data(), std::strftime(written.data(), written.size(), pattern.c_str(), &parts));
  }

 private:
  bool isPattern() const { return has({"%"}); }
  bool has(std::initializer_list<std::string_view> parts) const {
    return std::ranges::any_of(parts,
                               [this](std::string_view part) { return format_.find(part) != std::string::npos; });
  }

  TimeFormat reader_;
  std::string format_;
};

/// Returns the time after `time`: the same, the next, the edge of a window, one nearby, or one after a gap.
std::uint64_t stepFrom(Random& random, std::uint64_t time, std::uint64_t scale) {
  const std::size_t percent = random.below(100);
  if (percent < 20) return time;
  if (percent < 25) return time + 1;
  if (percent < 35) return time - time % scale + scale;
  if (percent < 85) return time + upTo(random, scale / 3);
  return time + scale + upTo(random, 2 * scale);
}

}  // namespace

Generator oneOf(const ValueList& values) {
  if (values.empty()) throw UsageError("gen::oneOf needs at least one value");
  const auto draw = [values](Random& random, std::size_t count) {
    constexpr std::array kSharesOfHotValue = {0.0, 0.5, 0.5, 0.85};
    const double share = kSharesOfHotValue[random.below(kSharesOfHotValue.size())];
    const Value& hot = values[random.below(values.size())];
    ValueList drawn;
    while (drawn.size() < count)
      drawn.push_back(random.fraction() < share ? hot : values[random.below(values.size())]);
    return drawn;
  };
  const auto simplify = [values](const Value& drawn) {
    constexpr std::ptrdiff_t kMostTried = 2;
    const std::ptrdiff_t place = std::ranges::find(values, drawn) - values.begin();
    return ValueList(values.begin(), values.begin() + std::min(place, kMostTried));
  };
  return {"one of " + Value(values).toString(60), draw, simplify};
}

Generator integers(std::int64_t least, std::int64_t most) {
  if (least > most) throw UsageError(text::cat("gen::integers has no number from ", least, " to ", most));
  const auto first = static_cast<std::uint64_t>(least);
  const auto draw = [first, span = static_cast<std::uint64_t>(most) - first](Random& random, std::size_t count) {
    ValueList drawn;
    while (drawn.size() < count) drawn.emplace_back(static_cast<std::int64_t>(first + upTo(random, span)));
    return drawn;
  };
  const auto simplify = [simplest = std::clamp<std::int64_t>(0, least, most)](const Value& drawn) {
    const std::int64_t number = drawn.asLong();
    if (number == simplest) return ValueList();
    return ValueList{simplest, simplest + (number - simplest) / 2};
  };
  return {text::cat("whole numbers from ", least, " to ", most), draw, simplify};
}

Generator reals(double least, double most) {
  const std::string range = text::cat("from ", Value(least).toString(), " to ", Value(most).toString());
  if (!(least <= most)) throw UsageError("gen::reals has no number " + range);
  const auto draw = [least, most](Random& random, std::size_t count) {
    ValueList drawn;
    while (drawn.size() < count) drawn.emplace_back(std::lerp(least, most, random.fraction()));
    return drawn;
  };
  const auto simplify = [least, most](const Value& drawn) {
    const double whole = std::clamp(std::round(drawn.asDouble()), least, most);
    return whole == drawn.asDouble() ? ValueList() : ValueList{whole};
  };
  return {"numbers " + range, draw, simplify};
}

Generator serialNumbers() {
  return {"serial numbers", [](Random& /*random*/, std::size_t count) {
            ValueList drawn;
            while (drawn.size() < count) drawn.emplace_back(drawn.size() + 1);
            return drawn;
          }};
}

Generator sentences() {
  const auto draw = [](Random& random, std::size_t count) {
    constexpr std::size_t kMostWords = 5;
    const ValueList words = oneOf({"tea", "cup", "pot", "for", "two"}).draw(random, count * kMostWords);
    ValueList lines;
    for (std::size_t first = 0; first < words.size(); first += kMostWords) {
      std::vector<std::string> line;
      for (const Value& word : std::span(words).subspan(first, 1 + random.below(kMostWords))) {
        line.emplace_back(word.asString());
      }
      lines.emplace_back(text::join(line, " "));
    }
    return lines;
  };
  const auto simplify = [](const Value& drawn) {
    const std::string_view line = drawn.asString();
    const std::size_t space = line.find(' ');
    return space == std::string_view::npos ? ValueList() : ValueList{line.substr(0, space), line.substr(space + 1)};
  };
  return {"lines of words", draw, simplify};
}

Generator times(const TimeOptions& options) {
  if (options.scale.count() < 1 || options.disorder.count() < 0) {
    throw UsageError("gen::times needs a positive scale, and a disorder that is not negative");
  }
  const TimeWriter writer(options.format);
  if (!writer.momentOf(0)) throw UsageError("gen::times cannot write times as " + options.format.describe());
  const auto draw = [options, writer](Random& random, std::size_t count) {
    const std::int64_t unit = writer.resolution();
    const auto scale = static_cast<std::uint64_t>(std::max<std::int64_t>(1, options.scale.count() / unit));
    const auto disorder = static_cast<std::uint64_t>(options.disorder.count() / unit);
    const auto inMilliseconds = [unit](std::uint64_t time) { return static_cast<std::int64_t>(time) * unit; };
    std::uint64_t latest = 0;
    std::int64_t latestMoment = INT64_MIN;
    ValueList drawn;
    while (drawn.size() < count) {
      const std::size_t percent = random.below(100);
      std::uint64_t behind = 0;
      if (percent < 10 && disorder != 0) {
        behind = disorder;
      } else if (percent < 30 && disorder != 0) {
        behind = upTo(random, disorder);
      } else {
        latest = stepFrom(random, latest, scale);
      }
      const std::int64_t time = inMilliseconds(latest - std::min(behind, latest));
      const std::optional<std::int64_t> moment = writer.momentOf(time);
      // A change of the clocks can put a time further behind than it looks.
      if (!moment || *moment + options.disorder.count() < latestMoment) continue;
      latestMoment = std::max(latestMoment, *moment);
      drawn.push_back(writer.write(time));
    }
    return drawn;
  };
  const std::string order = options.disorder.count() == 0
                                ? "in order"
                                : text::cat("up to ", options.disorder.count(), " ms out of order");
  return {text::cat("times (", writer.format(), ") ", order), draw};
}

}  // namespace gen

GeneratedInputs& GeneratedInputs::withField(std::string spout, std::string field, Generator values) {
  settings_.fields.insert_or_assign({std::move(spout), std::move(field)}, std::move(values));
  return *this;
}

GeneratedInputs& GeneratedInputs::withRecords(std::string spout, Generator records) {
  settings_.records.insert_or_assign(std::move(spout), std::move(records));
  return *this;
}

GeneratedInputs& GeneratedInputs::withDisorder(std::chrono::milliseconds disorder) {
  if (disorder.count() < 0) throw UsageError("the disorder cannot be negative");
  settings_.disorder = disorder;
  return *this;
}

GeneratedInputs& GeneratedInputs::withMostRecords(int count) {
  if (count < 1) throw UsageError("generated inputs need at least 1 record");
  settings_.mostRecords = count;
  return *this;
}

}  // namespace teacup::testkit
