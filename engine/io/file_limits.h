#pragma once

#include <cstdint>

/// What the readers refuse to go beyond. docs/files.md states these to users.
namespace convscope::io::limit {

constexpr int64_t pixels = 500'000'000;
constexpr int64_t pictureFileBytes = 4'000'000'000;
constexpr int64_t resizedSide = 1'000'000;
constexpr int64_t batchPictures = 10'000;
constexpr int64_t axes = 32;
constexpr int64_t npyHeaderBytes = 1'000'000;
constexpr int64_t safetensorsHeaderBytes = 16'000'000;
constexpr int64_t archiveMembers = 100'000;
constexpr int64_t archiveMemberBytes = 8'000'000'000;
constexpr int64_t protobufBytes = 2'000'000'000;
constexpr int64_t submissions = 10'000;
constexpr int64_t steps = 10'000;
constexpr int64_t labelBytes = 8'000'000;
constexpr int64_t textBytes = 256'000'000;
constexpr int64_t textCells = 50'000'000;
constexpr int64_t textHeadings = 100;
constexpr int64_t textNesting = 8;

} // namespace convscope::io::limit
