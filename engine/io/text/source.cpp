#include "engine/io/text/source.h"

#include <QRegularExpression>

#include "engine/io/file_limits.h"

namespace convscope::io {
namespace {

char16_t plainCharacter(char16_t character, char16_t next) {
    switch (character) {
        case u'\r': return next == u'\n' ? u' ' : u'\n';
        case u'\u2028': return u'\n'; // line separator
        case u'\u2013':               // en dash
        case u'\u2212': return u'-';  // minus
        case u'\u2044': return u'/';  // fraction slash
        case u'\u00D7': return u'*';  // times
        case u'\u2019':               // curly apostrophe, and narrow space: both group digits
        case u'\u202F': return u'\'';
        case u'\u001A': // the end of a DOS file
        case u'\u200B': // zero-width space
        case u'\uFEFF': return u' ';
        default: break;
    }
    if (character >= u'！' && character <= u'～') return character - u'！' + u'!'; // full-width ASCII
    return character > u'~' && QChar::isSpace(character) ? u' ' : character;
}

/// The length of the comment that starts `rest`, or 0.
qsizetype commentLength(QStringView rest, bool startsLine, bool afterBlank) {
    const auto through = [&](QStringView end, qsizetype included) {
        const qsizetype at = rest.indexOf(end, 1);
        return at < 0 ? rest.size() : at + included;
    };
    if (rest.startsWith(u"/*") && (afterBlank || startsLine)) return through(u"*/", 2);
    if (rest.startsWith(u"//")) return through(u"\n", 0);
    if (rest.startsWith(u"```") && startsLine) return through(u"\n", 0); // a Markdown fence
    if (rest.front() == u'/' || rest.front() == u'`') return 0;

    // "#N/A" and a lone "#" are cells, and "50 %" is a number.
    constexpr qsizetype longestCell = 20;
    static const QRegularExpression cellEnd(R"([,;\s])");
    const QStringView next = rest.sliced(1).left(longestCell);
    bool isComment = afterBlank && next.size() > 1 && next[0] == u' ' && next[1].isLetter();
    if (startsLine) {
        const QStringView cell = rest.left(1 + next.toString().append(u' ').indexOf(cellEnd));
        const QStringView after = rest.mid(cell.size(), 1);
        const bool delimited = after == u"," || after == u";" || after == u"\t";
        isComment = !isMissingValue(cell) && !(delimited && cell.count(u'#') == cell.size());
    }
    return isComment ? through(u"\n", 0) : 0;
}

void blankComments(QString& text) {
    QChar* const characters = text.data();
    bool startsLine = true;
    for (qsizetype at = 0; at < text.size(); ++at) {
        const QChar character = characters[at];
        if (character == u'#' || character == u'%' || character == u'/' || character == u'`') {
            const bool afterBlank = at > 0 && QStringView(u" \t,{").contains(characters[at - 1]);
            const qsizetype length = commentLength(QStringView(text).sliced(at), startsLine, afterBlank);
            std::replace_if(
                characters + at, characters + at + length, [](QChar old) { return old != u'\n'; }, u' ');
        }
        startsLine = characters[at] == u'\n' || (startsLine && characters[at].isSpace());
    }
}

} // namespace

TextSource::TextSource(QString text) : text_(std::move(text)) {
    QChar* const characters = text_.data();
    for (qsizetype at = 0; at < text_.size(); ++at) {
        characters[at] = plainCharacter(characters[at].unicode(), characters[at + 1].unicode());
    }
    blankComments(text_);
}

int64_t TextSource::lineOf(QStringView part) const {
    return 1 + std::count(text_.constData(), part.data(), u'\n');
}

int64_t TextSource::columnOf(QStringView part) const {
    const QStringView before(text_.constData(), part.data());
    return before.size() - before.lastIndexOf(u'\n');
}

void TextSource::failAtWord(QStringView word) const {
    if (word.isEmpty()) failAt(word, QObject::tr("a value is missing."));
    if (isEllipsis(word)) {
        failAt(word, QObject::tr("\"...\" stands for values that the print left out. Print them all "
                                 "(numpy.set_printoptions(threshold=sys.maxsize)), or save a .npy file."));
    }
    failAt(word, QObject::tr("\"%1\" is not a number."), excerptOf(word));
}

void TextSource::failAsRagged(QStringView row, int64_t values, int64_t expected) const {
    failAt(row, QObject::tr("the rows are ragged: this one is %1 long, but the first is %2 long."), values,
           expected);
}

void checkCellCount(int64_t count) {
    if (count < limit::textCells) return;
    fail(QObject::tr("It is over the limit of %1 million values. Save a .npy file."),
         limit::textCells / 1'000'000);
}

QString excerptOf(QStringView text) {
    constexpr qsizetype longest = 30;
    const QStringView start = text.left(longest);
    const QStringView line = start.left(start.indexOf(u'\n')).trimmed();
    return line.toString() + (line.size() == longest ? "…" : "");
}

bool isEllipsis(QStringView word) {
    return word == u"..." || word == u".." || word == u"…" || word == u"⋮";
}

bool isMissingValue(QStringView word) {
    static const QRegularExpression missing(R"(^(#N/A|#NV|#[\p{Lu}/0]+[!?]|NA|N/A|n/a|null|NULL|None)$)");
    return missing.match(word).hasMatch();
}

} // namespace convscope::io
