// Answers sentences that come as lines of hexadecimal, as `answers.py` reads them.
import ModelModel

func scored(_ intent: String?, _ confidence: Float) -> String {
    "\(ModelModel.intents.firstIndex { $0 == intent } ?? -1) \(Int(confidence * 1e6)) "
}

print(ModelModel.intents.map { $0 + "\t" }.joined())
while let line = readLine() {
    let digits = line.map { UInt8($0.hexDigitValue!) }
    let text = String(decoding: stride(from: 0, to: digits.count, by: 2).map { digits[$0] << 4 | digits[$0 + 1] }, as: UTF8.self)
    let prediction = ModelModel.predict(text)
    print(scored(prediction.intent, prediction.confidence))
}
