#include <teacup/errors.hpp>
#include <teacup/text.hpp>

namespace teacup {

InvalidTopologyException::InvalidTopologyException(const std::string& problem)
    : InvalidTopologyException(std::vector<std::string>{problem}) {}

InvalidTopologyException::InvalidTopologyException(std::vector<std::string> problems)
    : Error(text::join(problems, "\n")), problems_(std::move(problems)) {}

NotAliveException notAlive(const std::string& topology) {
  return NotAliveException{text::cat("topology ", text::quote(topology), " does not exist on cluster")};
}

AlreadyAliveException alreadyAlive(const std::string& topology) {
  return AlreadyAliveException{text::cat("topology ", text::quote(topology), " already exists on cluster")};
}

std::string messageOf(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& e) {
    return e.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

}  // namespace teacup
