#include <teacup/testkit.hpp>

#if defined(BOOST_VERSION) || defined(SPDLOG_VERSION) || defined(NLOHMANN_JSON_VERSION_MAJOR) || \
    defined(MOODYCAMEL_TRY)
#error "a public header includes one of Teacup's dependencies"
#endif

int main(int argc, char** argv) {
  return teacup::run(argc, argv, [](const std::vector<std::string>&) {
    const auto result = teacup::testkit::benchmarkGrouping({teacup::Grouping::Kind::All},
                                                           {.keys = {1, 2}, .receivers = 3, .tuples = 10});
    std::cout << result.delivered << '\n';
  });
}
