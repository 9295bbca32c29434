#pragma once

#include <teacup/values/value.hpp>

// The library takes about a microsecond for a value, which would be most of a checkpoint and of a restart. So the
// commonest values take a short cut here. The bytes are always those that toCbor() gives.
namespace teacup {

void appendCbor(std::string& to, const Value& value);
/// Damaged bytes throw teacup::Error.
Value readCbor(std::string_view cbor);

}  // namespace teacup
