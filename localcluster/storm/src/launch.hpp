#pragma once

#include <string_view>

/// How a Storm worker starts this program. Paths are within the jar's resources/ folder, where it is started.
namespace teacup::storm::launch {

inline constexpr std::string_view kScriptPath = "teacup/launch.sh";
inline constexpr std::string_view kProgramPath = "teacup/program";
inline constexpr std::string_view kLoaderPath = "teacup/loader";
inline constexpr std::string_view kLibraryFolder = "teacup/lib/";
/// This file holds, in CBOR, the body's "args", and the "folder" to run in if it exists.
inline constexpr std::string_view kArgumentsPath = "teacup/orders.cbor";
/// Host.java sets this variable, which tells the program that it runs inside a worker.
inline constexpr const char* kSocketVariable = "TEACUP_STORM_SOCKET";

/// It holds nothing of the user's. A jar keeps no execute permissions, and its own loader makes the program
/// independent of the worker machine's C library.
inline constexpr std::string_view kScript = R"(chmod u+x teacup/loader
exec teacup/loader --library-path "$PWD/teacup/lib" teacup/program
)";

}  // namespace teacup::storm::launch
