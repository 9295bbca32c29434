#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/windows/join_bolt.hpp>

#include "join/fired_windows.hpp"
#include "services/operator_runtime.hpp"
#include "services/window_service.hpp"
#include "state/guarantee.hpp"

namespace teacup {
namespace {

/// Splits the text, and trims the spaces around each piece.
std::vector<std::string> piecesOf(std::string_view whole, char separator) {
  std::vector<std::string> pieces;
  std::size_t start = 0;
  while (start <= whole.size()) {
    const std::size_t end = std::min(whole.find(separator, start), whole.size());
    std::string_view piece = whole.substr(start, end - start);
    piece.remove_prefix(std::min(piece.find_first_not_of(" \t\r\n"), piece.size()));
    pieces.emplace_back(piece.substr(0, piece.find_last_not_of(" \t\r\n") + 1));
    start = end + 1;
  }
  return pieces;
}

Value valueAt(const Tuple* tuple, const std::vector<std::string>& path) {
  if (tuple == nullptr || !tuple->contains(path[0])) return {};
  const Value* value = &tuple->getValueByField(path[0]);
  for (std::size_t i = 1; i < path.size() && !value->isNull(); ++i) value = &(*value)[path[i]];
  return *value;
}

}  // namespace

JoinBolt::JoinBolt(Selector selector, const std::string& input, std::string_view field)
    : selector_(selector), inputs_{{input, piecesOf(field, '.')}} {}

std::size_t JoinBolt::placeOf(std::string_view input) const {
  return static_cast<std::size_t>(std::ranges::find(inputs_, input, &Input::name) - inputs_.begin());
}

JoinBolt& JoinBolt::add(const std::string& input, std::string_view field, const std::string& priorInput,
                        bool optional) {
  if (placeOf(input) != inputs_.size()) {
    throw UsageError(text::cat(text::quote(input), " is already part of the join"));
  }
  if (placeOf(priorInput) == inputs_.size()) {
    throw UsageError(text::cat(text::quote(priorInput), " is not yet part of the join"));
  }
  inputs_.push_back({input, piecesOf(field, '.'), placeOf(priorInput), optional});
  return *this;
}

JoinBolt& JoinBolt::select(std::string_view fields) {
  outputs_.clear();
  for (const std::string& field : piecesOf(fields, ',')) {
    const std::vector<std::string> parts = piecesOf(field, ':');
    const std::string input = parts.size() > 1 ? parts[0] : "";
    outputs_.push_back({input.empty() ? parts.back() : field, input, piecesOf(parts.back(), '.')});
  }
  return *this;
}

JoinBolt& JoinBolt::withOutputStream(std::string stream) {
  stream_ = std::move(stream);
  return *this;
}

void JoinBolt::declareOutputFields(OutputFieldsDeclarer& declarer) const {
  if (outputs_.empty()) throw UsageError("a JoinBolt needs select");
  std::vector<std::string> names;
  for (const Output& output : outputs_) {
    if (!output.input.empty() && placeOf(output.input) == inputs_.size()) {
      throw UsageError(text::cat("it selects from ", text::quote(output.input), ", which is not part of the join"));
    }
    names.push_back(output.name);
  }
  declarer.declareStream(stream_, Fields(std::move(names)));
}

// Storm finds nulls for a name that is mistyped, and so joins nothing without a word.
void JoinBolt::prepare(const Config& conf, TopologyContext& context, OutputCollector& collector) {
  context_ = &context;
  out_ = &collector;
  const bool slidesByEventTime =
      !settings_.timestampField.empty() && settings_.length && settings_.length->isTime && settings_.slide.isTime;
  // Fired windows are in no checkpoint, so under exactly-once the rows would depend on the faults.
  if (slidesByEventTime && !isExactlyOnce(conf)) {
    fired_ = std::make_shared<detail::FiredWindows>(settings_.sessions);
  }
  for (const auto& entry : context.getThisSources()) {
    const auto& [source, stream] = entry.first;
    if (isSystemId(stream)) continue;
    const std::string& name = selector_ == Selector::SOURCE ? source : stream;
    if (placeOf(name) == inputs_.size()) {
      throw Error(text::cat("its input ", text::quote(name), " is not part of the join"));
    }
    const Fields& fields = context.getComponentOutputFields(source, stream);
    const std::string& key = inputs_[placeOf(name)].key[0];
    if (!fields.contains(key)) {
      throw Error(text::cat("it joins ", text::quote(name), " by ", text::quote(key), ", but that has ",
                            text::list(fields.toList())));
    }
  }
}

void JoinBolt::execute(const TupleWindow& window) {
  if (window.isFurtherFiring() && (!fired_ || fired_->hasForgotten(window))) {
    for (const Tuple& tuple : window.get()) {
      context_->runtime().windows().noteLate([&tuple] {
        return text::cat(
            "has had ", tuple.getValues().toString(200),
            " for a window whose tuples it has forgotten, so rows may be missing; such tuples are counted as late");
      });
    }
  }
  std::vector<detail::FiredWindows::Group> earlier;
  if (fired_) earlier = fired_->add(window);
  joinWith(window, earlier);
}

void JoinBolt::joinWith(const TupleWindow& window, std::span<const std::vector<Tuple>> earlier) {
  Row firsts;
  std::vector<Index> indexes(inputs_.size());
  const auto enter = [&](const Tuple& tuple, const std::vector<Tuple>* group) {
    const std::string& name =
        selector_ == Selector::SOURCE ? tuple.getSourceComponent() : tuple.getSourceStreamId();
    const std::size_t place = placeOf(name);
    if (place == inputs_.size()) {
      throw Error(text::cat("its input ", text::quote(name), " is not part of the join"));
    }
    if (place == 0) {
      firsts.push_back({&tuple, group});
    } else if (Value key = valueAt(&tuple, inputs_[place].key); !key.isNull()) {
      indexes[place][std::move(key)].push_back({&tuple, group});
    }
  };
  for (const std::vector<Tuple>& group : earlier) {
    for (const Tuple& tuple : group) enter(tuple, &group);
  }
  for (const Tuple& tuple : window.get()) enter(tuple, nullptr);
  for (const Member& first : firsts) {
    Row row{first};
    extend(row, indexes);
  }
}

void JoinBolt::extend(Row& row, const std::vector<Index>& indexes) {
  if (row.size() == inputs_.size()) {
    emit(row);
    return;
  }
  static const Row kNoMatch(1);
  const Input& input = inputs_[row.size()];
  const Index& index = indexes[row.size()];
  const auto matches = index.find(valueAt(row[input.prior].tuple, inputs_[input.prior].key));
  if (matches == index.end() && !input.optional) return;
  const Row& partners = matches != index.end() ? matches->second : kNoMatch;
  for (const Member& match : partners) {
    row.push_back(match);
    extend(row, indexes);
    row.pop_back();
  }
}

void JoinBolt::emit(const Row& row) {
  const auto hasMetTheFirst = [group = row[0].group](const Member& member) {
    return member.tuple == nullptr || (group != nullptr && member.group == group);
  };
  if (std::ranges::all_of(row, hasMetTheFirst)) return;
  Values values;
  for (const Output& output : outputs_) {
    Value value;
    for (std::size_t i = 0; i < row.size() && value.isNull(); ++i) {
      if (output.input.empty() || output.input == inputs_[i].name) value = valueAt(row[i].tuple, output.path);
    }
    values.push_back(std::move(value));
  }
  std::vector<Tuple> anchors;
  for (const Member& member : row) {
    if (member.tuple != nullptr && member.group == nullptr) anchors.push_back(*member.tuple);
  }
  out_->emit(stream_, anchors, values);
}

}  // namespace teacup
