// A stand-in for LiteRT's Swift API, with its signatures. It answers with the input's last byte, less one.
import Foundation

public struct Tensor {
    public let data: Data
}

public final class Interpreter {
    public let outputTensorCount = 3
    private var given = Data(count: 100)

    public init(modelPath: String) throws {}

    public func allocateTensors() throws {}

    public func input(at index: Int) throws -> Tensor { Tensor(data: given) }

    public func copy(_ data: Data, toInputAt index: Int) throws {
        precondition(data.count == given.count)
        given = data
    }

    public func invoke() throws {}

    public func output(at index: Int) throws -> Tensor {
        Tensor(data: withUnsafeBytes(of: Int32(given.last!) - 1) { Data($0) })
    }
}
