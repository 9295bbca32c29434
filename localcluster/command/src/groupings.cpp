#include <teacup/connectors/file.hpp>
#include <teacup/testkit.hpp>
#include <teacup/text.hpp>

#include <iomanip>
#include <sstream>
#include <unordered_map>

#include "arguments.hpp"

namespace teacup::flux {
namespace {

using Kind = Grouping::Kind;
constexpr std::size_t kMostKeys = 2'000'000;
/// A busiest task with up to a fifth more than the mean counts as even.
constexpr double kEven = 1.2;

std::string withDecimals(double number, int decimals) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(decimals) << number;
  return out.str();
}

connectors::FileFormat formatOfKeys(const GroupingsArguments& arguments) {
  using connectors::FileFormat;
  const FileFormat byName = connectors::formatOf(arguments.file);
  if (arguments.column.empty()) return FileFormat::Lines;
  return byName == FileFormat::Lines ? FileFormat::Csv : byName;
}

/// Returns all of the keys, or an even sample of them. It counts the file's keys in `total`.
ValueList sampleOf(const GroupingsArguments& arguments, std::size_t& total) {
  ValueList keys;
  Random random;
  connectors::FileSpout(arguments.file, formatOfKeys(arguments), {arguments.column}).forEach([&](ValuesView key) {
    ++total;
    if (keys.size() < kMostKeys) {
      keys.push_back(key[0]);
      return;
    }
    const std::size_t place = random.next() % total;
    if (place < kMostKeys) keys[place] = key[0];
  });
  if (keys.empty()) throw Error(text::quote(arguments.file) + " has no keys");
  return keys;
}

std::string recommendation(const std::map<Kind, testkit::GroupingResult>& results, double hottestShare, int tasks) {
  const double fields = results.at(Kind::Fields).imbalance;
  const double partial = results.at(Kind::PartialKey).imbalance;
  const std::string unlessKeyed = " If the bolt keeps nothing for each key, use shuffle.";
  if (fields <= kEven) {
    return "Recommended: fields. It keeps each key on one task, and spreads these keys evenly." + unlessKeyed;
  }
  const std::string skew =
      text::cat("With fields, the busiest task gets ", withDecimals(fields, 2), " times its share");
  if (partial <= kEven || partial * kEven <= fields) {
    const bool isStillHot = hottestShare * tasks / 2 > kEven;
    return text::cat(
        "Recommended: partialKey, with a second bolt that merges each key's two parts. ", skew,
        ", and with partialKey ", withDecimals(partial, 2), ".",
        isStillHot
            ? " The hottest key is too much even for two tasks, so aggregate behind a shuffle first if you can."
            : "",
        unlessKeyed);
  }
  return text::cat("Recommended: shuffle, with a second bolt that merges each key's parts by fields. ", skew,
                   ", and partialKey does little better.");
}

}  // namespace

int compareGroupings(const GroupingsArguments& arguments) {
  std::size_t total = 0;
  testkit::GroupingWorkload workload{.keys = sampleOf(arguments, total), .receivers = arguments.tasks};
  const std::size_t size = workload.keys.size();
  std::unordered_map<Value, std::size_t> counts;
  std::size_t bytes = 0;
  for (const Value& key : workload.keys) {
    ++counts[key];
    if (key.is(Value::Type::String)) bytes += key.asString().size();
  }
  // The keys are sent in whole rounds, so that each key has its true weight.
  const std::size_t tuples =
      size * std::max<std::size_t>(1, std::min(kMostKeys / size, (std::size_t{256} << 20) / (bytes + 1)));
  workload.tuples = tuples;
  const auto& [hottest, most] =
      *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  const double share = static_cast<double>(most) / static_cast<double>(size);
  std::cout << text::count(total, "key") << (total > size ? text::cat("; of a sample of ", size) : "") << ", "
            << counts.size() << " distinct; the hottest, " << hottest.toString(40) << ", is "
            << withDecimals(100 * share, 1) << "% of them.\n\n";

  std::map<Kind, testkit::GroupingResult> results;
  std::vector<std::vector<std::string>> rows{{"grouping", "million tuples/s", "imbalance", "tasks for a key"}};
  testkit::benchmarkGrouping({Kind::Shuffle}, workload);  // The first run pays for the threads and the memory.
  for (const auto& [kind, spread] : {std::pair{Kind::Fields, "1"},
                                     {Kind::PartialKey, "2"},
                                     {Kind::Shuffle, "any"},
                                     {Kind::LocalOrShuffle, "any"},
                                     {Kind::LocalFirst, "any"},
                                     {Kind::None, "any"},
                                     {Kind::Direct, "chosen"},
                                     {Kind::Global, "1"},
                                     {Kind::All, "all"}}) {
    const bool isKeyed = kind == Kind::Fields || kind == Kind::PartialKey;
    workload.tuples =
        kind == Kind::All ? std::max<std::size_t>(1, tuples / static_cast<std::size_t>(arguments.tasks)) : tuples;
    const testkit::GroupingResult result =
        testkit::benchmarkGrouping({kind, isKeyed ? Fields{"key"} : Fields()}, workload);
    results[kind] = result;
    rows.push_back({groupingNames()[static_cast<std::size_t>(kind)], withDecimals(result.tuplesPerSecond / 1e6, 1),
                    withDecimals(result.imbalance, 2), spread});
  }
  std::cout << text::table(rows) << "\nImbalance is the tuples of the busiest of "
            << text::count(static_cast<std::size_t>(arguments.tasks), "task") << " over the mean.\n"
            << recommendation(results, share, arguments.tasks) << '\n';
  return 0;
}

}  // namespace teacup::flux
