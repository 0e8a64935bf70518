// A stand-in for LiteRT's Android library, with its signatures. It answers with the input's last byte, less one.
package org.tensorflow.lite

class Tensor {
    fun numBytes() = 100
}

class Interpreter(model: java.nio.ByteBuffer) {
    fun getInputTensor(index: Int) = Tensor()

    fun getOutputTensorCount() = 3

    fun runForMultipleInputsOutputs(inputs: Array<Any>, outputs: Map<Int, Any>) {
        val input = inputs[0] as java.nio.ByteBuffer
        check(input.remaining() == Tensor().numBytes())
        (outputs[1] as IntArray)[0] = input.get(input.remaining() - 1) - 1
    }

    fun close() {}
}
