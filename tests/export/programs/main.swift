// Answers sentences that come as lines of hexadecimal, as `answers.py` reads them.
import ModelModel

func hex(_ number: Int) -> String { String(number, radix: 16) + " " }

func bytes(_ text: String) -> String { text.utf8.map { hex(Int($0)) }.joined() }

func scored(_ intent: String?, _ confidence: Float) -> String {
    hex(ModelModel.intents.firstIndex { $0 == intent } ?? -1) + hex(Int(confidence * 1e6))
}

func answer(_ text: String) throws -> String {
    func offsets(_ range: Range<String.Index>) -> String {
        hex(range.lowerBound.utf16Offset(in: text)) + hex(range.upperBound.utf16Offset(in: text))
    }
    let prediction = ModelModel.predict(text)
    var line = scored(prediction.intent, prediction.confidence)
    let everyOther = ModelModel.intents.enumerated().filter { $0.offset % 2 == 1 }.map(\.element)
    for ranking in [ModelModel.rank(text, top: 2), try ModelModel.rank(text, top: 2, among: everyOther)] {
        line += "rank " + ranking.map { scored($0.intent, $0.confidence) }.joined()
    }
    for command in ModelModel.parse(text) {
        line += "command " + scored(command.intent, command.confidence) + offsets(command.range)
        for slot in command.slots {
            line += "slot " + bytes(slot.name) + offsets(slot.range)
            switch slot.value {
            case .number(let number): line += "number " + hex(Int((number * 1000).rounded()))
            case .text(let value): line += "text " + bytes(value)
            }
        }
    }
    return line
}

precondition(ModelModel.rank("yes", top: -1).isEmpty)
precondition((try? ModelModel.rank("yes", among: ["no such"])) == nil)
print(ModelModel.intents.map { $0 + "\t" }.joined())
while let line = readLine() {
    let digits = line.map { UInt8($0.hexDigitValue!) }
    let utf8 = stride(from: 0, to: digits.count, by: 2).map { digits[$0] << 4 | digits[$0 + 1] }
    print(try answer(String(decoding: utf8, as: UTF8.self)))
}
