// Prints each intent of a .tflite as the wrapper answers it through the stand-in, and then "null".
fun main(arguments: Array<String>) = bitintent.HomeModel(java.io.File(arguments[0]).readBytes()).use { model ->
    val texts = model.intents.indices.map { (it + 1).toChar().toString().repeat(5000) } + "short"
    texts.forEach { System.out.write((model.predict(it).intent + "\n").toByteArray()) }
}
