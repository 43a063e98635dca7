#pragma once

#include <QStringList>
#include <optional>

#define CONVSCOPE_QUOTE(name) #name

/// Declares a member that points to a function of `library`. NVIDIA's headers rename many functions by macro
/// (cuMemAlloc to cuMemAlloc_v2), and the extra step makes the symbol follow.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CONVSCOPE_IMPORT(name) \
    decltype(&::name) name = library.symbol<decltype(&::name)>(CONVSCOPE_QUOTE(name))
// NOLINTEND(bugprone-macro-parentheses)

namespace convscope {

/// A shared library that is loaded at run time and stays loaded.
class Library {
public:
    static std::optional<Library> open(const QString& nameOrPath);
    /// Looks in `preferredFolder`, in the folders that were named, where the system looks, and then where
    /// NVIDIA's installers, pip and conda put it.
    static std::optional<Library> find(const QString& fileName, const QString& preferredFolder = {});

    /// Empty if the system found it.
    QString folder() const;

    /// Throws if the library lacks it.
    template <class Pointer>
    Pointer symbol(const char* name) const {
        return reinterpret_cast<Pointer>(address(name));
    }

private:
    Library(QString path, void* handle) : path_(std::move(path)), handle_(handle) {}
    void* address(const char* name) const;

    QString path_;
    void* handle_;
};

} // namespace convscope
