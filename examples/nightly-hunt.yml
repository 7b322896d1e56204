# A GitHub Actions workflow for a compiler's repository, on a runner where spirv-morph is installed.
# Copy nightly-hunt.sh to ci/. Add --known known-bugs for the reproducers that 'spirv-morph keep' has made.
name: Nightly hunt
on:
  schedule:
    - cron: "0 2 * * *"
jobs:
  hunt:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: cmake -B build -G Ninja && ninja -C build spirv-opt spirv-val
      - uses: actions/cache/restore@v4
        with: { path: hunts, key: "hunts-${{ github.run_id }}", restore-keys: hunts- }
      - run: ci/nightly-hunt.sh hunts --target spirv-opt=build/tools/spirv-opt --time 1h --jobs "$(nproc)"
      - uses: actions/cache/save@v4
        if: always()
        with: { path: hunts, key: "hunts-${{ github.run_id }}" }
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: report, path: hunts/last }
