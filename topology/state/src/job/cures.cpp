#include "state/cures.hpp"

#include <teacup/text.hpp>

#include <algorithm>

namespace teacup {
namespace {

std::string shellWord(const std::string& word) {
  const auto isPlain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("-_./:").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

std::string cureFor(const std::string& address, const std::string& verb,
                    const std::vector<std::string>& arguments) {
  if (address.empty()) return text::cat("teacup::", verb, "State()");
  std::vector<std::string> words{"teacup", "state", verb, shellWord(address)};
  for (const std::string& argument : arguments) words.push_back(shellWord(argument));
  return text::cat("`", text::join(words, " "), "`");
}

}  // namespace teacup
