// Hunts on a mock GPU.

#include "hunt/hunt_fixture.h"
#include "run/vulkan/mock_gpu.h"
#include "spirv/module_file.h"

namespace morph::test {
namespace {

class GpuFaults : public Hunt {
 protected:
  void SetUp() override {
    if (!gpu_.is_possible()) GTEST_SKIP() << "no driver was installed with the program";
  }

  // The fault shows on whatever is larger than the original.
  run::ProcessResult hunt_with(const std::string& fault, const std::string& path, Arguments more = {}) {
    run::Environment environment = gpu_.with(fault).environment;
    environment["MOCK_WORDS"] = std::to_string(read_module_file(path).size());
    environment["MOCK_LOSS"] = scratch.path() / "lost";
    more.insert(more.begin(), {path, "--jobs", "1", "--steps", "10", "--no-reduce"});
    Arguments command = hunting("vulkan=" + gpu_.manifest().string(), 1, more);
    command.insert(command.begin(), program());
    return run::run_process(command, {}, environment);
  }

  MockGpu gpu_;
  std::string compute_ = shader("run_length.ssa.comp.spv");
};

TEST_F(GpuFaults, ALostDeviceIsAFindingOfItsOwnSort) {
  const auto run = hunt_with("lost", compute_);
  ASSERT_EQ(results().findings.size(), 1U) << run.out << run.err;
  EXPECT_EQ(results().findings[0].verdict, hunt::Verdict::DeviceLost);
}

TEST_F(GpuFaults, APanicThatTheDriverCatchesIsACrash) {
  const auto run = hunt_with("catches-panic", compute_);
  ASSERT_EQ(results().findings.size(), 1U) << run.out << run.err;
  EXPECT_EQ(results().findings[0].signature, "a failed check at from_nir.rs:7");
}

TEST_F(GpuFaults, AVariantIsNotBlamedIfTheOriginalThenFailsToo) {
  const auto run = hunt_with("stays-lost", compute_);
  EXPECT_TRUE(results().findings.empty()) << run.out << run.err;
  const hunt::TargetTally tally = results().tallies.targets.begin()->second;
  ASSERT_EQ(tally.no_verdict.size(), 1U);
  EXPECT_TRUE(contains(tally.no_verdict.begin()->first, "then fails on the original too"));
}

TEST_F(GpuFaults, AStageThatOnlyCompilesIsHuntedForCrashes) {
  const Path source = scratch.path() / "miss.rmiss";
  write_file(source, R"(#version 460
      #extension GL_EXT_ray_tracing : require
      layout(location = 0) rayPayloadInEXT vec3 colour;
      layout(binding = 0) uniform Sky { vec3 low; vec3 high; };
      void main() { colour = mix(low, high, gl_WorldRayDirectionEXT.y); })");
  const std::string path = scratch.path() / "miss.spv";
  ASSERT_TRUE(shell(R"(glslangValidator --target-env vulkan1.2 "$1" -o "$2")", {source, path}).succeeded());
  const auto run = hunt_with("aborts", path);
  if (contains(run.out + run.err, "the device lacks")) GTEST_SKIP() << "the device lacks ray tracing";
  ASSERT_EQ(results().findings.size(), 1U) << run.out << run.err;
  EXPECT_EQ(results().findings[0].verdict, hunt::Verdict::Crash);
  EXPECT_FALSE(results().findings[0].needs_running());
}

}  // namespace
}  // namespace morph::test
