#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace teacup::flux {

/// Storm starts a child in the resources of the topology's jar. Without a jar, this is the first of the usual
/// folders that has the child's script or Python module: the present one, the Flux file's, or "resources" or "src"
/// in either. "" stands for the present one.
std::string folderWithScript(const std::vector<std::string>& command, const std::filesystem::path& fluxFile);

}  // namespace teacup::flux
