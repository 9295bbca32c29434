#include "bridge/task_message.hpp"

namespace teacup::storm {

std::string framesOf(const TaskMessage& message, int receiver, std::uint64_t id) {
  constexpr std::size_t kPartBytes = 32 << 10;
  std::string bytes, frames;
  for (const Value& value : *message.values) WireWriter(bytes).value(value);
  for (std::size_t at = 0; at < bytes.size(); at += kPartBytes) {
    const std::string_view part = std::string_view(bytes).substr(at, kPartBytes);
    Link::append(frames, Frame::Message, [&](WireWriter& out) {
      out.fixed(receiver)
          .fixed(message.sender)
          .fixed(id)
          .count(bytes.size())
          .count(at)
          .count(part.size())
          .raw(part);
    });
  }
  return frames;
}

std::optional<TaskMessage> MessageAssembler::add(int receiver, WireReader& frame) {
  const auto sender = frame.fixed<std::int32_t>();
  const auto id = frame.fixed<std::uint64_t>();
  const std::uint64_t size = frame.count();
  const std::uint64_t at = frame.count();
  Partial& partial = partials_[{sender, receiver}];
  if (at == 0) partial = {id, {}};
  if (partial.id != id || partial.bytes.size() != at) return std::nullopt;
  const std::uint64_t partSize = frame.count();
  partial.bytes += frame.raw(partSize);
  if (partial.bytes.size() < size) return std::nullopt;
  ValueList values;
  WireReader reader(partial.bytes);
  while (!reader.isAtEnd()) values.push_back(reader.value());
  partials_.erase({sender, receiver});
  return TaskMessage{sender, std::make_shared<const ValueList>(std::move(values))};
}

}  // namespace teacup::storm
