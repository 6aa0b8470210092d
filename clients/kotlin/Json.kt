// As much JSON as the client needs. Android's org.json is missing from a plain JVM, where unit tests run.
package signpost

/** Writes texts and maps of them. A member that is null is left out. */
internal fun toJson(value: Any?): String = when (value) {
    is Map<*, *> -> value.entries.filter { it.value != null }.joinToString(",", "{", "}") {
        toJson(it.key) + ":" + toJson(it.value)
    }
    else -> "$value".asIterable().joinToString("", "\"", "\"") {
        if (it < ' ' || it == '"' || it == '\\') "\\u" + it.code.toString(16).padStart(4, '0') else "$it"
    }
}

/** Reads objects, arrays and texts. A number, true, false and null come back as null, since the client uses none. */
internal class JsonReader(private val text: String) {
    private var at = 0

    fun value(): Any? = when (next()) {
        '{' -> items('}') { member() }.toMap()
        '[' -> items(']') { value() }
        '"' -> restOfString()
        else -> {
            while (peek() !in ",]}") at++
            null
        }
    }

    private fun member(): Pair<String, Any?> {
        val name = value() as String
        require(next() == ':')
        return name to value()
    }

    private fun <Item> items(end: Char, item: () -> Item): List<Item> = buildList {
        while (peek() != end) {
            if (isNotEmpty()) require(next() == ',')
            add(item())
        }
        at++
    }

    private fun restOfString(): String = buildString {
        while (text[at] != '"') append(if (text[at++] == '\\') escaped() else text[at - 1])
        at++
    }

    private fun escaped(): Char = when (val letter = text[at++]) {
        'u' -> text.substring(at, at + 4).toInt(16).toChar().also { at += 4 }
        'b' -> '\b'
        'f' -> '\u000c'
        'n' -> '\n'
        'r' -> '\r'
        't' -> '\t'
        else -> letter
    }

    private fun peek(): Char {
        while (text[at].isWhitespace()) at++
        return text[at]
    }

    private fun next(): Char = peek().also { at++ }
}
