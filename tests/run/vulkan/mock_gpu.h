#pragma once

#include <nlohmann/json.hpp>

#include "run/vulkan/drivers.h"

namespace morph::test {

// The driver of mock_driver.cpp, in front of the usual one.
class MockGpu {
 public:
  MockGpu() {
    if (!is_possible()) return;
    nlohmann::json manifest = nlohmann::json::parse(read_file(real_, kMaxTextBytes));
    library_ = manifest["ICD"]["library_path"];
    if (library_.find('/') != std::string::npos) library_ = real_.parent_path() / library_;
    manifest["ICD"]["library_path"] =
        std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../tests/mock-driver.so";
    write_file(this->manifest(), manifest.dump());
  }

  bool is_possible() const { return !real_.empty(); }
  Path manifest() const { return folder_.path() / "mock.json"; }
  const Path& real_manifest() const { return real_; }
  run::Driver with(const std::string& fault) const {
    return {manifest(), {{"MOCK_LIBRARY", library_}, {"MOCK_FAULT", fault}}};
  }

 private:
  ScratchFolder folder_;
  Path real_ = run::default_driver().manifest;
  std::string library_;
};

}  // namespace morph::test
