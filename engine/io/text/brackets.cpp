#include "engine/io/text/brackets.h"

#include "engine/io/file_limits.h"
#include "engine/io/text/number.h"
#include "engine/io/text/surroundings.h"

namespace convscope::io {
namespace {

constexpr QStringView openers = u"[{(";
constexpr QStringView closers = u"]})";

bool endsWord(QChar character) {
    return !character.isDigit() && (character.isSpace() || QStringView(u",;[]{}()").contains(character));
}

/// What has been read of one pair of brackets.
struct ListState {
    struct Row {
        /// From its first item to its last.
        QStringView text;
        int64_t items;
    };
    std::vector<Row> rows;
    Shape itemShape;
    bool rowIsOpen = false;
    bool afterComma = false;
    bool hasCommas = false;
    bool hasBlanks = false;
    bool hasSemicolons = false;
};

class BracketParser {
public:
    BracketParser(const TextSource& source, qsizetype start)
        : source_(source), rest_(source.text().sliced(start)) {}

    /// Appends the values of the list that starts here, and returns its shape.
    Shape parseList(int depth) {
        const QStringView opener = take(1);
        if (depth > limit::textNesting) {
            source_.failAt(opener, QObject::tr("brackets nest more than %1 deep."), limit::textNesting);
        }
        ListState list;
        while (!rest_.isEmpty() && !closers.contains(rest_.front())) {
            if (rest_.front().isSpace() || rest_.front() == u',' || rest_.front() == u';') {
                takeSeparator(list, depth == 1 && opener == u"[");
            } else {
                takeItem(list, depth);
            }
        }
        if (rest_.isEmpty()) source_.failAt(opener, QObject::tr("this bracket is never closed."));
        if (const QStringView closer = take(1); closers.indexOf(closer) != openers.indexOf(opener)) {
            source_.failAt(closer, QObject::tr(R"("%1" does not close "%2".)"), excerptOf(closer),
                           excerptOf(opener));
        }
        if (list.rows.empty()) source_.failAt(opener, QObject::tr("these brackets are empty."));
        return shapeOf(list, opener);
    }

    QStringView rest() const { return rest_; }
    std::vector<double>& values() { return values_; }
    const QString& note() const { return note_; }

private:
    QStringView take(qsizetype length) { return std::exchange(rest_, rest_.sliced(length)).first(length); }

    void takeSeparator(ListState& list, bool linesAreRows) {
        const QStringView separator = take(1);
        if (separator == u",") {
            if (list.afterComma || !list.rowIsOpen) source_.failAtWord(separator.first(0));
            list.afterComma = list.hasCommas = true;
        } else if (separator == u";") {
            list.hasSemicolons = true;
            list.rowIsOpen = list.afterComma = false;
            // MATLAB's way to continue a line.
            if (rest_.left(8).trimmed().startsWith(u"...")) take(rest_.indexOf(u"...") + 3);
        } else if (separator == u"\n" && linesAreRows && list.itemShape.empty() && !list.afterComma) {
            list.rowIsOpen = false;
        }
    }

    void takeItem(ListState& list, int depth) {
        const QChar* const start = rest_.data();
        const Shape shape = parseItem(depth);
        const QStringView item(start, rest_.data());
        if (list.rows.empty()) list.itemShape = shape;
        if (shape != list.itemShape) {
            source_.failAt(item, QObject::tr("the rows are ragged: this one is %1, but the first is %2."),
                           sizeText(shape), sizeText(list.itemShape));
        }
        if (!list.rowIsOpen) list.rows.push_back({item, 0});
        list.hasBlanks |= list.rowIsOpen && !list.afterComma && shape.empty();
        if (list.hasBlanks && list.hasCommas) {
            source_.failAt(item,
                           QObject::tr("both commas and spaces separate the values. Use one of them, and "
                                       "a point for decimals."));
        }
        ListState::Row& row = list.rows.back();
        row = {{row.text.data(), rest_.data()}, row.items + 1};
        list.rowIsOpen = true;
        list.afterComma = false;
    }

    Shape parseItem(int depth) {
        if (openers.contains(rest_.front())) return parseList(depth + 1);
        const QStringView word = takeWord();
        // A list of NumPy's own numbers prints as [np.float32(0.5), ...].
        if (rest_.startsWith(u'(') && keepsValues(word)) return parseList(depth + 1);
        const auto value = parseNumber(word);
        if (!value) source_.failAtWord(word);
        checkCellCount(std::ssize(values_));
        values_.push_back(*value);
        return {};
    }

    /// Blanks around a slash do not end it: "1.f / 9".
    QStringView takeWord() {
        const auto* end = std::find_if(rest_.begin(), rest_.end(), endsWord);
        const auto skipBlanks = [&](const QChar* from) {
            return std::find_if(from, rest_.end(), [](QChar character) { return character != u' '; });
        };
        const QChar* slash = end[-1] == u'/' ? end - 1 : skipBlanks(end);
        if (slash != rest_.end() && *slash == u'/')
            end = std::find_if(skipBlanks(slash + 1), rest_.end(), endsWord);
        return take(end - rest_.begin());
    }

    Shape shapeOf(const ListState& list, QStringView opener) {
        const int64_t width = list.rows.front().items;
        Shape shape{std::ssize(list.rows), width};
        if (isWrappedPrint(list, opener)) {
            shape = {(shape[0] - 1) * width + list.rows.back().items};
            note_ = QObject::tr("The lines were read as one wrapped row. End them with \";\" to make rows.");
            return shape;
        }
        for (const ListState::Row& row : list.rows) {
            if (row.items != width) source_.failAsRagged(row.text, row.items, width);
        }
        if (list.rows.size() == 1) {
            // Parentheses only group, unless a comma makes them a tuple.
            shape = opener == u"(" && width == 1 && !list.hasCommas ? Shape{} : Shape{width};
        } else if (width == 1 && !list.itemShape.empty()) {
            shape.pop_back(); // [[1 2]; [3 4]]
        }
        shape.insert(shape.end(), list.itemShape.begin(), list.itemShape.end());
        return shape;
    }

    /// A line break starts a row in MATLAB, but NumPy also breaks a 1-D print where a line is full.
    static bool isWrappedPrint(const ListState& list, QStringView opener) {
        constexpr int64_t numpyLine = 75;
        if (list.rows.size() < 2 || list.hasCommas || list.hasSemicolons) return false;
        const int64_t items = list.rows.front().items;
        const QChar* const closer = list.rows.back().text.end();
        const int64_t length = list.rows.front().text.end() - opener.data();
        const int64_t padded = std::find(opener.data(), closer, u'\n') - opener.data();
        const int64_t slack = list.rows.front().text.contains(u'.') ? 8 : 0; // zeros that it leaves out
        return padded <= numpyLine && length + length / items + slack >= numpyLine - 1 && items > 2 &&
               list.rows.back().items <= items && list.rows[1].text.data()[-1] == u' ' &&
               std::all_of(list.rows.begin(), list.rows.end() - 1,
                           [&](const ListState::Row& row) { return row.items == items; });
    }

    static QString sizeText(const Shape& shape) {
        if (shape.empty()) return QObject::tr("a single number");
        return shape.size() == 1 ? fill(QObject::tr("%1 long"), shape) : toText(shape);
    }

    const TextSource& source_;
    QStringView rest_;
    std::vector<double> values_;
    QString note_;
};

/// Tells an array from the brackets of "k[3][3]", "Out[1]:" and "width [1/m]".
bool opensArray(QStringView text, qsizetype at, QChar before) {
    const QStringView inside = text.sliced(at + 1);
    const auto* first = std::find_if_not(inside.begin(), inside.end(), [](QChar c) { return c.isSpace(); });
    const QStringView content(first, inside.end());
    const bool nests = !content.isEmpty() && openers.contains(content.front());
    if (text[at] == u'(') return nests && (before == u'\n' || before == u'=');
    if (text[at] == u'[' && !QStringView(u"\n=(*:-").contains(before)) return false;
    const QStringView word(first, std::find_if(first, inside.end(), endsWord));
    return nests || word.isEmpty() || startsLikeNumber(word) || parseNumber(word) || keepsValues(word);
}

} // namespace

qsizetype findArrayStart(QStringView text) {
    QChar before = u'\n';
    for (qsizetype at = 0; at < text.size(); ++at) {
        if (text[at] != u'\n' && text[at].isSpace()) continue;
        if (openers.contains(text[at]) && opensArray(text, at, before)) return at;
        if (before == u'\n' && text[at] != u'\n') {
            // A line that starts with a number is a table's row, unless the number is the array's factor.
            const QStringView rest = text.sliced(at);
            const QStringView line = rest.left(rest.indexOf(u'\n'));
            const QStringView word(line.begin(), std::find_if(line.begin(), line.end(), endsWord));
            if (parseNumber(word) && !line.contains(u'*')) return -1;
        }
        before = text[at];
    }
    return -1;
}

Asset parseBrackets(const TextSource& source, qsizetype start) {
    const Scale leading = parseArrayPrefix(source, source.text().first(start));
    BracketParser parser(source, start);
    const Shape shape = declaredShape(source, start, parser.parseList(1));
    const Scale trailing = parseArraySuffix(source, parser.rest());
    for (double& value : parser.values()) value = trailing.appliedTo(leading.appliedTo(value));
    return {.content = Tensor::of(shape, parser.values()), .note = parser.note()};
}

} // namespace convscope::io
