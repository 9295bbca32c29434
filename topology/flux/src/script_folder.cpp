#include "script_folder.hpp"

#include <algorithm>
#include <functional>

namespace teacup::flux {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> scriptsOf(const std::vector<std::string>& command) {
  std::vector<fs::path> scripts;
  const auto addModule = [&](std::string module) {
    std::ranges::replace(module, '.', '/');
    scripts.insert(scripts.end(), {module + ".py", module + "/__init__.py"});
  };
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (i > 0 || command[i].find('/') != std::string::npos) scripts.emplace_back(command[i]);
    if (i > 0 && command[i - 1] == "-m") addModule(command[i]);
  }
  if (command.front().ends_with("streamparse_run")) {  // Its last word is a module and a class.
    const std::string target = command.back().substr(command.back().rfind(' ') + 1);
    addModule(target.substr(0, target.rfind('.')));
  }
  std::erase_if(scripts, std::mem_fn(&fs::path::is_absolute));
  return scripts;
}

}  // namespace

std::string folderWithScript(const std::vector<std::string>& command, const fs::path& fluxFile) {
  const fs::path here;
  const fs::path beside = fluxFile.parent_path();
  for (const fs::path& script : scriptsOf(command)) {
    for (const fs::path& folder :
         {here, beside, here / "resources", beside / "resources", here / "src", beside / "src"}) {
      if (std::error_code missing; fs::is_regular_file(folder / script, missing)) return folder;
    }
  }
  return "";
}

}  // namespace teacup::flux
