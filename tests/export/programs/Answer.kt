// Answers sentences that come as lines of UTF-16 in hexadecimal, as `answers.py` reads them.
import com.example.my_app.ModelModel as Model

fun hex(number: Number) = number.toLong().toString(16) + " "

fun bytes(text: String) = text.toByteArray().joinToString("") { hex(it.toInt() and 255) }

fun scored(intent: String?, confidence: Float) = hex(Model.intents.indexOf(intent)) + hex(confidence * 1e6f)

fun answer(text: String) = buildString {
    val prediction = Model.predict(text)
    append(scored(prediction.intent, prediction.confidence))
    for (among in listOf(null, Model.intents.filterIndexed { index, _ -> index % 2 == 1 })) {
        append("rank ", Model.rank(text, 2, among).joinToString("") { scored(it.intent, it.confidence) })
    }
    for (command in Model.parse(text)) {
        append("command ", scored(command.intent, command.confidence), hex(command.start), hex(command.end))
        for ((name, _, value, start, end) in command.slots) {
            append("slot ", bytes(name), hex(start), hex(end))
            append(if (value is Double) "number " + hex(Math.round(value * 1000)) else "text " + bytes(value as String))
        }
    }
}

fun main() {
    check(Model.rank("yes", -1).isEmpty() && Model.rank("yes", among = listOf()).isEmpty())
    check(runCatching { Model.rank("yes", among = listOf("no such")) }.exceptionOrNull() is IllegalArgumentException)
    val texts = generateSequence(::readLine).map { line -> line.chunked(4).map { it.toInt(16).toChar() }.joinToString("") }
    val answers = texts.toList().parallelStream().map(::answer).toArray()
    val lines = listOf(Model.intents.joinToString("") { it + "\t" }) + answers
    System.out.write(lines.joinToString("") { "$it\n" }.toByteArray())
    System.out.flush()
}
