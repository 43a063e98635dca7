// Takes the place of one of NVIDIA's libraries, for the tests of where they are looked for.

#include <QtGlobal>

extern "C" Q_DECL_EXPORT int standInAnswer() {
    return 42;
}
