// Any bytes as a log. It is replayed on the module in originals/ whose hash it records, and must give a valid variant.

#include <map>
#include <numeric>

#include "engine/sentence.h"
#include "examples.h"
#include "log/fields.h"
#include "log/log_file.h"
#include "mutations.h"
#include "spirv/module_file.h"
#include "target.h"

namespace morph::fuzz {
namespace {

constexpr const char* kLogName = "the-log";
constexpr uint32_t kStepsInASeed = 12;

Path original_path(const std::string& hash) { return Path("originals") / (hash + ".spv"); }

void test_json_form(Log log) {
  const Log again = decode_log(log_as_json(log), kLogName);
  log.DiscardUnknownFields();
  if (again.SerializeAsString() != log.SerializeAsString()) report_bug("the JSON form is another log");
}

class LogTarget : public Target {
 public:
  std::vector<std::string> seeds() override {
    constexpr size_t kOneInJson = 16;
    std::filesystem::create_directory("originals");
    std::vector<std::string> seeds;
    const auto add = [&](const Log& log) {
      seeds.push_back(seeds.size() % kOneInJson == 0 ? log_as_json(log) : log.SerializeAsString());
    };
    std::vector<Example> examples = step_examples();
    for (const char* name : {"texture_taps.ssa.frag.spv", "histogram.comp.spv", "matrix_walk.frag.spv"}) {
      examples.push_back({bundled_original(name)});
    }
    std::string last_hash;
    for (const auto& [original, log] : examples) {
      if (log.has_provenance()) add(log);
      if (std::exchange(last_hash, original.hash()) == original.hash()) continue;
      write_module_file(original_path(last_hash), original.words);
      add(with_a_few_steps(original, seeds.size(), kStepsInASeed).log);
    }
    return seeds;
  }

  void test(const std::string& input) override {
    const auto log = unless_refused(kLogName, [&] { return decode_log(input, kLogName); });
    if (!log) return;
    test_json_form(*log);
    for (const pb::Transformation& step : log->transformation()) sentence_for(step);
    const auto original = unless_refused("", [&] { return original_for(*log); });
    if (!original) return;
    const Replay first = replay(*original, *log);
    if (first.variant.log.transformation().empty()) return;
    require_valid(*original, first.state.module);
    if (!first.skipped.empty() && replay(*original, first.variant.log).variant.words != first.variant.words) {
      report_bug("the steps that applied give another variant by themselves");
    }
  }

  std::string mutated(const std::string& input, Random& random) override {
    Log log = decode_log(input, kLogName);
    const Original original = original_for(log);
    const uint32_t choice = random.below(100);
    if (choice < 6 || log.transformation().empty()) {
      append_proposed_steps(log, original, random);
    } else {
      // Earlier steps prepare the ground, so a change there mostly has the later ones skipped.
      const auto last = static_cast<uint32_t>(log.transformation_size() - 1);
      pb::Transformation* step =
          log.mutable_transformation(static_cast<int>(random.coin() ? last : random.between(0, last)));
      if (choice < 12) step = &(*log.add_transformation() = *step);
      mutate_message(choice < 90 ? *step : static_cast<google::protobuf::Message&>(log), ids_for(log, original, random),
                     random);
    }
    return log.SerializeAsString();
  }

 private:
  Original original_for(const Log& log) {
    const std::string& hash = log.provenance().input_hash();
    if (!originals_.contains(hash)) {
      if (hash.find_first_not_of("0123456789abcdef") != std::string::npos) fail("not a hash");
      originals_[hash] = make_original("the original", read_module_file(original_path(hash)));
    }
    Original original = originals_[hash];
    add_facts(original, log.provenance().facts(), kLogName);
    return original;
  }

  // The original's ids and a few fresh ones, or those that some step mentions.
  static Ids ids_for(const Log& log, const Original& original, Random& random) {
    if (random.percent(40))
      return mentioned_ids(
          log.transformation(static_cast<int>(random.below(static_cast<uint64_t>(log.transformation_size())))));
    Ids ids(original.state.module.bound() + kStepsInASeed);
    std::iota(ids.begin(), ids.end(), 1);
    return ids;
  }

  static void append_proposed_steps(Log& log, Original original, Random& random) {
    original.state = replay(original, log).state;
    original.state.lenient = false;
    original.state.next_overflow_id = 0;
    const uint32_t count = random.between(1, 6);
    log.mutable_transformation()->MergeFrom(with_a_few_steps(original, random.next(), count).log.transformation());
  }

  std::map<std::string, Original> originals_;
};

}  // namespace

std::unique_ptr<Target> log_target() { return std::make_unique<LogTarget>(); }

}  // namespace morph::fuzz
