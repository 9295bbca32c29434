#include "bridge/letters.hpp"

namespace teacup::storm {

std::string framesOf(const Letter& letter, int receiver, std::uint64_t id) {
  constexpr std::size_t kPartBytes = 32 << 10;
  std::string bytes, frames;
  for (const Value& value : *letter.message) WireWriter(bytes).value(value);
  for (std::size_t at = 0; at < bytes.size(); at += kPartBytes) {
    const std::string_view part = std::string_view(bytes).substr(at, kPartBytes);
    Link::append(frames, Frame::Letter, [&](WireWriter& out) {
      out.fixed(receiver).fixed(letter.sender).fixed(id).count(bytes.size()).count(at).count(part.size()).raw(part);
    });
  }
  return frames;
}

std::optional<Letter> LetterAssembly::add(int receiver, WireReader& frame) {
  const auto sender = frame.fixed<std::int32_t>();
  const auto id = frame.fixed<std::uint64_t>();
  const std::uint64_t size = frame.count(), at = frame.count();
  Begun& begun = begun_[{sender, receiver}];
  if (at == 0) begun = {id, {}};
  if (begun.id != id || begun.bytes.size() != at) return std::nullopt;
  if ((begun.bytes += frame.raw(frame.count())).size() < size) return std::nullopt;
  ValueList message;
  for (WireReader values(begun.bytes); !values.isAtEnd();) message.push_back(values.value());
  begun_.erase({sender, receiver});
  return Letter{sender, std::make_shared<const ValueList>(std::move(message))};
}

}  // namespace teacup::storm
