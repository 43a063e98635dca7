#pragma once

#include <QCommandLineParser>
#include <QJsonArray>
#include <QJsonObject>

#include "engine/model/import.h"

namespace convscope::cli {

enum ExitStatus { Success = 0, Mismatch = 1, BadInput = 2 };

/// Runs a whole command line, program name first.
int execute(const QStringList& arguments);

/// A parsed command line.
struct Request {
    const QCommandLineParser& options;
    /// What follows the command's name.
    QStringList words;
    /// What the readers decided, to be printed if the command succeeds.
    QStringList& notes;

    bool json() const { return options.isSet("json"); }
    int gpu() const;
    std::optional<double> positiveNumber(const QString& option) const;
    /// Reads the files that the words name.
    ImportedModel pipeline() const;
    Experiment experiment() const { return pipeline().experiment; }
    /// As --dtype asks.
    void setPrecision(Experiment& experiment) const;
};

ExitStatus run(const Request& request);
ExitStatus bench(const Request& request);
ExitStatus ladder(const Request& request);
ExitStatus sweep(const Request& request);
ExitStatus timings(const Request& request);
ExitStatus kernelProcess(const Request& request);
ExitStatus selftest(const Request& request);
ExitStatus backends(const Request& request);
ExitStatus info(const Request& request);
ExitStatus steps(const Request& request);

QJsonArray toJson(const Shape& shape);
void print(const QString& line);
void print(const QJsonObject& object);
void printToErrors(const QString& line);
/// Left-aligned columns. A row's last cell does not count towards the widths.
void printTable(const std::vector<QStringList>& rows);

} // namespace convscope::cli
