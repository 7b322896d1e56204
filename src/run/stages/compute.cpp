#include "run/stages/workgroups.h"
#include "run/vulkan/harness/harness.h"

namespace morph::run {
namespace {

void harness_compute(const Interface& /*interface*/, Harness& harness) {
  harness.launch_groups(Harness::Pipeline::Compute);
}

}  // namespace
}  // namespace morph::run

// Its only outputs are its buffers and images.
const morph::run::Stage morph::run::kComputeStage = {
    .model = spv::ExecutionModelGLCompute,
    .name = "compute",
    .is_preferred = true,
    .has_workgroups = true,
    .make_up_launch = interpreter::make_up_groups,
    .launch = interpreter::launch_groups,
    .interpret = interpreter::make_run<interpreter::WorkgroupRun>,
    .harness = harness_compute,
};
