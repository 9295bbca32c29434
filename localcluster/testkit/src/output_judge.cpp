#include "output_judge.hpp"

#include <teacup/text.hpp>

#include "batches/marks.hpp"
#include "outputs.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"
#include "tuple_difference.hpp"
#include "windows/marks.hpp"

namespace teacup::testkit {
namespace {

using Standing = ResultHistory::Standing;

Values selectFields(const OutputRecorder::Entry& entry, const Fields& wanted) {
  Values selected;
  for (const std::string& field : wanted) selected.push_back(entry.values[entry.fields.fieldIndex(field)]);
  return selected;
}

Value withSortedLists(const Value& value) {
  if (value.is(Value::Type::List)) {
    ValueList items;
    for (const Value& item : value.asList()) items.push_back(withSortedLists(item));
    std::ranges::sort(items);
    return items;
  }
  if (!value.is(Value::Type::Map)) return value;
  ValueMap entries;
  for (const auto& [key, item] : value.asMap()) entries[key] = withSortedLists(item);
  return entries;
}

Value sumOf(const Value& a, const Value& b) {
  if (a.isNull() || b.isNull()) return a.isNull() ? b : a;
  if (a.is(Value::Type::Long) && b.is(Value::Type::Long)) return a.asLong() + b.asLong();
  return a.asDouble() + b.asDouble();
}

std::vector<Values> withoutRepeats(std::vector<Values> tuples, const SameTuple& isSame) {
  std::sort(tuples.begin(), tuples.end());
  tuples.erase(std::unique(tuples.begin(), tuples.end(), std::cref(isSame)), tuples.end());
  return tuples;
}

}  // namespace

OutputJudge::OutputJudge(const Job& job, Output output, bool isNamed)
    : output_(std::move(output)), isNamed_(isNamed) {
  const ComponentSpec& spec = *job.topology().find(output_.component);
  key_ = output_.key;
  if (output_.compare == Output::Compare::AsTable) {
    key_ = spec.traits.find<marks::KeepsRowsByKey>()->key;
    sums_ = spec.traits.find<marks::KeepsRowsByKey>()->sums;
  }
  upstream_ = job.atOrUpstream(output_.component);
  goesByTheClock_ = job.isAtOrUpstream(output_.component, Job::hasWindowsOnTheClock);
  hasUnorderedLists_ =
      !isNamed && job.isAtOrUpstream(output_.component, [](const std::string&, const ComponentTraits& traits) {
        return traits.has<marks::StreamAggregate>() && traits.find<marks::StreamAggregate>()->groups;
      });
  const auto* window = spec.traits.find<marks::Windowed>();
  dependsOnTasks_ = (output_.kind == Output::Kind::State && spec.traits.has<marks::HasRescaler>()) ||
                    (output_.kind == Output::Kind::Windows && !window->isKeyed);
  seesReplays_ = output_.kind == Output::Kind::Received && !spec.traits.has<marks::CommitsInTwoPhases>();
  if (!isNamed) underFaults_ = chooseDemandUnderFaults(job);
}

OutputJudge::Demand OutputJudge::chooseDemandUnderFaults(const Job& job) const {
  if (goesByTheClock_) return Demand::Nothing;
  if (isExactlyOnce(job.conf())) return Demand::Same;
  const bool hasKeys = output_.kind == Output::Kind::State || output_.compare == Output::Compare::AsTable;
  if (usesBarriers(job.conf())) {
    if (!sums_.empty()) return Demand::NoKeyMissing;
    return hasKeys ? Demand::Same : Demand::NothingMissing;
  }
  if (job.conf().get(keys::kAckers) == Value(0)) return Demand::Nothing;
  // A batch that is replayed has another id.
  const auto emitsBatches = [](const std::string&, const ComponentTraits& traits) {
    return traits.has<marks::BatchSpout>();
  };
  if (job.isAtOrUpstream(output_.component, emitsBatches)) return Demand::Nothing;
  // A replay may be counted twice, and a window that restarts has lost the tuples that it had acked.
  if (job.isAtOrUpstream(output_.component, Job::isWindowed)) return Demand::Nothing;
  const auto isOtherStatefulBolt = [&](const std::string& id, const ComponentTraits& traits) {
    return Job::isStateful(id, traits) && !(hasKeys && id == output_.component);
  };
  if (job.isAtOrUpstream(output_.component, isOtherStatefulBolt)) return Demand::Nothing;
  return hasKeys ? Demand::NoKeyMissing : Demand::NothingMissing;
}

OutputJudge::Demand OutputJudge::demandIn(const Entries& actual, const Circumstances& circumstances) const {
  if (dependsOnTasks_ && circumstances.rescaled.contains(output_.component)) return Demand::Nothing;
  const bool hasParts = std::ranges::count(actual, Standing::Part, &OutputRecorder::Entry::standing) != 0;
  if (hasParts && sums_.empty() && !isNamed_) return Demand::Nothing;
  if (goesByTheClock_ && circumstances.hadDelays && !isNamed_) return Demand::Nothing;
  const auto isUpstream = [this](const std::string& bolt) { return upstream_.contains(bolt); };
  if (!isNamed_ && std::ranges::any_of(circumstances.expiring, isUpstream)) return Demand::Nothing;
  return circumstances.hadFaults ? underFaults_ : Demand::Same;
}

OutputJudge::Comparable OutputJudge::comparable(const Entries& entries) const {
  Comparable result;
  const bool isByKey = output_.compare == Output::Compare::LastByKey || output_.compare == Output::Compare::AsTable;
  if (isByKey) {
    result.tuples = rowsOfTable(entries);
  } else {
    for (const OutputRecorder::Entry& entry : entries) {
      if (entry.standing == Standing::Replaced || (entry.standing == Standing::Unrepeatable && !isNamed_)) continue;
      result.tuples.push_back(entry.values);
      if (entry.standing == Standing::Provisional) result.provisional.push_back(entry.values);
    }
  }
  if (!hasUnorderedLists_) return result;
  for (Values& tuple : result.tuples) {
    for (std::size_t i = 0; i < tuple.size(); ++i) tuple[i] = withSortedLists(tuple[i]);
  }
  return result;
}

std::vector<Values> OutputJudge::rowsOfTable(const Entries& entries) const {
  std::map<Values, Values> rows;
  for (const OutputRecorder::Entry& entry : entries) {
    Values row = entry.values;
    const auto [stored, isNew] = rows.try_emplace(selectFields(entry, key_));
    for (const std::string& field : isNew ? Fields() : sums_) {
      const std::size_t place = entry.fields.fieldIndex(field);
      row[place] = sumOf(stored->second[place], row[place]);
    }
    stored->second = std::move(row);
  }
  std::vector<Values> tuples;
  tuples.reserve(rows.size());
  for (auto& entry : rows) tuples.push_back(std::move(entry.second));
  return tuples;
}

std::string OutputJudge::differenceOf(const Entries& actual, std::vector<Values> right,
                                      const std::vector<Values>* earlier,
                                      const Circumstances& circumstances) const {
  const Demand demand = demandIn(actual, circumstances);
  if (demand == Demand::Nothing) return "";
  SameTuple isSame = output_.isSame ? output_.isSame : circumstances.tolerance;
  if (demand == Demand::NoKeyMissing && !actual.empty()) {
    const Fields key = output_.kind == Output::Kind::State ? Fields{"key"} : key_;
    isSame = [key, fields = actual.front().fields](const Values& a, const Values& b) {
      return selectFields({0, a, fields}, key) == selectFields({0, b, fields}, key);
    };
  }
  auto [tuples, provisional] = comparable(actual);
  if (output_.compare == Output::Compare::InOrder && earlier == nullptr)
    return tupleDifference(tuples, right, true, isSame);
  if (output_.compare == Output::Compare::AsSet) {
    tuples = withoutRepeats(std::move(tuples), isSame);
    right = withoutRepeats(std::move(right), isSame);
  }

  Unmatched unmatched = matchTuples(std::move(tuples), std::move(right), isSame);
  if (earlier != nullptr) unmatched.missing = matchTuples(*earlier, std::move(unmatched.missing), isSame).missing;
  unmatched.extra = matchTuples(std::move(unmatched.extra), std::move(provisional), isSame).extra;
  if (demand != Demand::Same) unmatched.extra.clear();
  const bool onlyRepeats =
      seesReplays_ && circumstances.hadFaults && unmatched.missing.empty() && !unmatched.extra.empty();
  if (!onlyRepeats || isNamed_) return unmatched.describe();
  return text::cat(
      unmatched.describe(), text::quote(output_.component),
      " is no sink that commits, so after a fault it gets tuples again, even exactly once. If that does no harm, "
      "name the outputs, as in Output::receivedBy(",
      text::quote(output_.component), ").asSet()\n");
}

std::string OutputJudge::describe(bool underFaults) const {
  std::string line =
      describeComparison(output_) + (output_.model ? ", with the expected tuples" : ", with a plain run");
  if (!underFaults) return line;
  switch (underFaults_) {
    case Demand::Same: return line;
    case Demand::NothingMissing: return line + "; under faults tuples may repeat, since the job is at least once";
    case Demand::NoKeyMissing: return line + "; under faults only the keys, since the job is at least once";
    case Demand::Nothing: break;
  }
  return line + "; only in schedules without a fault" +
         (goesByTheClock_ ? ", a pause or a further run, since the clock decides what a window holds"
                          : ", since without exactly once a fault may change it in any way");
}

}  // namespace teacup::testkit
