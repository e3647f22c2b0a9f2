from triage.testnames.registry import DeviceSuffix, has_device, split_device, unwrap


def test_the_last_device_wins_and_dtypes_may_hold_underscores():
    assert split_device("test_cpu_int8_cuda_float8_e4m3fn_bool") == DeviceSuffix(
        "test_cpu_int8", "cuda", ("float8_e4m3fn", "bool")
    )


def test_a_device_needs_a_template_before_it():
    assert has_device("test_a_cuda")
    assert not has_device("test_cuda")
    assert not has_device("test_a_float32")


def test_a_wrapper_needs_class_and_method_to_agree():
    assert unwrap("DynamicShapesMiscTests", "test_a_dynamic_shapes") == ("MiscTests", "test_a", ("dynamic_shapes",))
    assert unwrap("MiscTests", "test_a_dynamic_shapes") == ("MiscTests", "test_a_dynamic_shapes", ())
    assert unwrap("TestAWithCompiledAutograd", "test_a") == ("TestA", "test_a", ("compiled_autograd",))
    assert unwrap(None, "test_dynamic_shapes") == (None, "test_dynamic_shapes", ())
