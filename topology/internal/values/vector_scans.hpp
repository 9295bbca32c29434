#pragma once

#include <teacup/values/value.hpp>

/// The loops over text that use vector instructions. Highway compiles each for several kinds of processor, and
/// chooses among them at the first call.
namespace teacup::scans {

/// findSeparators() takes whole steps of this many bytes.
inline constexpr std::size_t kSplitStep = 64;
/// Lists the places of the bytes that separate words, and returns their number. The text must be shorter than 64
/// KiB, and the list must have room for one step more than the text has bytes.
std::size_t findSeparators(std::string_view text, std::uint16_t* places);

/// Returns the place of the first CR or LF, or the text's size if it has none.
std::size_t findLineEnd(std::string_view text);

/// hashAscii() takes whole steps of this many bytes.
inline constexpr std::size_t kHashStep = 16;
/// Sets `hash` to Java's String.hashCode() of the text. Returns false instead if the text is not all ASCII.
bool hashAscii(std::string_view text, std::uint32_t& hash);

/// A value has this many parts of four bytes, of which the first four hold a short string.
inline constexpr std::size_t kPartsOfAValue = 6;
/// hashParts() takes whole steps of this many values.
inline constexpr std::size_t kValuesInAStep = 4;
/// Writes a number for each part of each value. If a value is up to 16 bytes of ASCII, its first four numbers add
/// up to String.hashCode() of that string when it is padded with zeros.
void hashParts(std::span<const Value> values, std::uint32_t* parts);

}  // namespace teacup::scans
