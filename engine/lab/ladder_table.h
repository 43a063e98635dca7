#pragma once

#include "engine/lab/records.h"

// A ladder as text, for the window and the command line alike.

namespace convscope::lab {

/// How timings are read. None of it needs anything to be measured again.
struct Reading {
    HostMemory memory = HostMemory::Pageable;
    /// Whether speed-ups and curves include upload and download.
    bool countsTransfers = false;
    QString baseline = "cpu";

    std::optional<HostMemory> counted() const {
        return countsTransfers ? std::optional(memory) : std::nullopt;
    }
};

struct Heading {
    QString title;
    QString tip;
};
std::vector<Heading> ladderHeadings(const Ladder& ladder, const Reading& reading);
/// Why a rung has no time: it was wrong, or did not run.
QString untimedText(const Timing& timing);
/// A cell for each heading. A rung that was not timed has only its name and the reason.
QStringList ladderCells(const Ladder& ladder, const Timing& timing, const Reading& reading);

/// "0.0412", "41.2" or "41,200".
QString threeDigits(double number);
/// "✓ 2e-7", for a verdict that passed.
QString tickText(const Verdict& verdict);
QString nameOf(HostMemory memory);
/// The break-even sizes and the rungs that were dropped or wrong, a sentence each.
QStringList sweepFindings(const Study& sweep, HostMemory memory);

} // namespace convscope::lab
