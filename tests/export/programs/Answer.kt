// Answers sentences that come as lines of UTF-16 in hexadecimal, as `answers.py` reads them.
import com.example.my_app.ModelModel as Model

fun scored(intent: String?, confidence: Float) = "${Model.intents.indexOf(intent)} ${(confidence * 1e6f).toInt()} "

fun answer(text: String): String {
    val prediction = Model.predict(text)
    return scored(prediction.intent, prediction.confidence)
}

fun main() {
    val texts = generateSequence(::readLine).map { line -> line.chunked(4).map { it.toInt(16).toChar() }.joinToString("") }
    val answers = texts.toList().parallelStream().map(::answer).toArray()
    val lines = listOf(Model.intents.joinToString("") { it + "\t" }) + answers
    System.out.write(lines.joinToString("") { "$it\n" }.toByteArray())
    System.out.flush()
}
