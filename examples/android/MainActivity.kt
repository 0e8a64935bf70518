// Shows the intent as you type. See ../README.md.
import android.app.Activity
import android.os.Bundle
import android.widget.EditText
import android.widget.LinearLayout
import android.widget.TextView
import androidx.core.widget.doAfterTextChanged

class MainActivity : Activity() {
    private lateinit var model: HomeModel

    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        model = HomeModel(assets.open("home.tflite").use { it.readBytes() })
        val answer = TextView(this)
        val input = EditText(this)
        input.doAfterTextChanged { answer.text = model.predict(it.toString()).intent ?: "No intent fits" }
        setContentView(LinearLayout(this).apply {
            orientation = LinearLayout.VERTICAL
            addView(input)
            addView(answer)
        })
    }

    override fun onDestroy() {
        model.close()
        super.onDestroy()
    }
}
