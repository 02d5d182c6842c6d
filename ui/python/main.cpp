// The module cdnasim._core, which cdnasim/_core.pyi describes. The package's Python turns it into what users see.
#include <atomic>
#include <cfenv>
#include <future>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "sim/formats/saved/saved_trace.h"
#include "sim/launch/element_type.h"
#include "sim/launch/launch_checks.h"
#include "sim/report/phrases.h"
#include "sim/report/report.h"
#include "sim/run/execution.h"
#include "sim/support/files.h"
#include "sim/support/installation.h"
#include "sim/support/text.h"
#include "ui/python/recorder.h"

namespace cdnasim::python {
namespace {

namespace py = pybind11;
using Words = std::vector<std::string>;
using Rendered = std::pair<py::str, py::str>;  ///< A report's text and JSON.

struct Limits {
  int threads = 0;
  bool full = false;
  std::int64_t max_instructions = 0;  ///< 0: the usual.
};

/// Runs `work` on a thread of its own, since only the caller's thread can notice Ctrl-C.
template <class Work>
auto interruptibly(const Limits& limits, const Work& work) {
  std::atomic<bool> goes_on = true;
  EngineOptions engine{.threads = limits.threads, .allow_sampling = !limits.full};
  if (limits.max_instructions > 0) engine.max_instructions = limits.max_instructions;
  engine.progress = [&](const Progress&) { return goes_on.load(); };
  auto outcome = std::async(std::launch::async, [&] {
    std::fesetenv(FE_DFL_ENV);  // PyTorch can be told to flush denormals.
    return work(engine);
  });
  const auto ends_soon = [&] {
    const py::gil_scoped_release release;
    return outcome.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!ends_soon()) {
    if (PyErr_CheckSignals() == 0) continue;
    goes_on = false;
    while (!ends_soon()) continue;
    throw py::error_already_set();
  }
  return outcome.get();
}

/// Source files and what kernels print need not be UTF-8.
py::str text_of(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

template <class... Parts>
Rendered rendered(const Parts&... parts) {
  return {text_of(report_of(parts...)), text_of(report_of(parts..., {.json = true}))};
}

void add_errors(py::module_& module) {
  static const py::handle input_error = py::exception<InputError>(module, "InputError", PyExc_ValueError).release();
  static const py::handle fault = py::exception<KernelFault>(module, "KernelFault", PyExc_RuntimeError).release();
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) {
      PyErr_SetObject(input_error.ptr(), text_of(error.what()).ptr());
    } catch (const KernelFault& error) {
      const py::object raised = fault(text_of(error.what()));
      raised.attr("device_output") = text_of(error.device_output);
      PyErr_SetObject(fault.ptr(), raised.ptr());
    }
  });
}

void add_inputs(py::module_& module) {
  py::class_<Limits>(module, "Limits").def(py::init<int, bool, std::int64_t>());
  py::class_<HostArray>(module, "Array")
      .def(py::init(
          [](std::uintptr_t storage, std::uint64_t bytes, std::uintptr_t first, bool writable,
             const std::string& type) { return HostArray{storage, bytes, first, writable, find_element_type(type)}; }));
  py::class_<HostScalar>(module, "Scalar").def(py::init([](const std::string& type, std::uint64_t bits) {
    return HostScalar{find_element_type(type).value(), bits};
  }));
  module.def("encode", [](const std::string& type, double value) {
    return encode_element(find_element_type(type).value(), value);
  });
  py::class_<Request>(module, "Request")
      .def(py::init())
      .def_readwrite("input", &Request::input)
      .def_readwrite("gpu", &Request::gpu)
      .def_readwrite("settings", &Request::settings)
      .def_readwrite("what_ifs", &Request::what_ifs)
      .def_readwrite("kernel", &Request::kernel)
      .def_readwrite("grid", &Request::grid)
      .def_readwrite("block", &Request::block)
      .def_readwrite("dynamic_lds", &Request::dynamic_lds)
      .def_readwrite("defines", &Request::defines)
      .def_readwrite("registers", &Request::registers)
      .def_readwrite("trips", &Request::trips)
      .def_readwrite("include_folders", &Request::include_folders);
  py::class_<Job>(module, "Job")
      .def(py::init([](const Request& request) {
        return interruptibly({}, [&](const EngineOptions&) { return prepare(request); });
      }))
      .def("shaped",
           [](Job job, const Dimensions& grid, std::uint32_t threads) {
             job.launch.grid = grid;
             job.launch.block = {threads, 1, 1};
             check_launch(job.launch);
             return job;
           })
      .def_property_readonly("argument_count",
                             [](const Job& job) {
                               return std::ranges::count_if(job.program->arguments, [](const KernelArgument& argument) {
                                 return !argument.kind.starts_with("hidden_");
                               });
                             })
      .def_property_readonly("vgprs", [](const Job& job) { return job.program->descriptor.allocated_vgprs; })
      .def_property_readonly("scratch_bytes", [](const Job& job) { return job.program->descriptor.scratch_bytes; })
      .def_property_readonly("max_threads", [](const Job& job) { return job.program->descriptor.max_workgroup_size; });
}

void add_result(py::module_& module) {
  py::class_<CheckReport>(module, "Check").def("rendered", [](const CheckReport& check, const Job& job) {
    return rendered(job, check);
  });
  py::class_<AllocationUse>(module, "Use")
      .def_readonly("steers", &AllocationUse::read)
      .def_readonly("written", &AllocationUse::written);
  py::class_<Result>(module, "Result")
      .def(py::init(&load_trace))
      .def("save", [](const Result& result, const std::filesystem::path& path) { save_trace(path, result); })
      .def("save_report",
           [](const Result& result, const std::filesystem::path& path) { write_file(path, html_report(result)); })
      .def("rendered", [](const Result& result) { return rendered(result); })
      .def_readonly("time_us", &Result::time_us)
      .def_readonly("counters", &Result::counters)
      .def_property_readonly("waves_per_simd", [](const Result& result) { return result.occupancy.waves_per_simd; })
      .def_property_readonly("brief_limiter", [](const Result& result) { return limiter_in_brief(result.limiter); })
      .def_property_readonly("device_output", [](const Result& result) { return text_of(result.device_output); });
}

void add_device(py::module_& module) {
  py::class_<MirroredGpu>(module, "Device")
      .def(py::init([](const Job& job) { return MirroredGpu(Gpu(job)); }))
      .def(py::init([](const std::string& gpu, const Words& settings) { return MirroredGpu(Gpu(gpu, settings)); }))
      .def("load",
           [](MirroredGpu& device, const std::filesystem::path& path, const Words& defines) {
             return interruptibly({}, [&](const EngineOptions&) {
               return static_cast<std::size_t>(device.gpu().load_module(path, parse_defines(defines)));
             });
           })
      .def("job",
           [](MirroredGpu& device, std::size_t id, const std::string& kernel, const Dimensions& grid,
              const Dimensions& block, std::uint32_t dynamic_lds) {
             const auto program = device.gpu().kernel(ModuleId{id}, kernel);
             const Launch launch{.code = program->file, .grid = grid, .block = block, .dynamic_lds = dynamic_lds};
             check_launch(launch);
             return Job{
                 .machine = std::make_shared<Machine>(device.gpu().machine()), .launch = launch, .program = program};
           })
      .def("bind", &MirroredGpu::bind, py::call_guard<py::gil_scoped_release>())
      .def("simulate",
           [](MirroredGpu& device, const Job& job, bool values, const Limits& limits) {
             return interruptibly(limits, [&](const EngineOptions& engine) {
               return device.simulate(job, {.values = values, .engine = engine});
             });
           })
      .def("price",
           [](MirroredGpu& device, Job job, Result result, const Limits& limits) {
             job.gpu = result.gpu_argument;
             job.settings = result.settings;
             return interruptibly(limits, [&](const EngineOptions& engine) {
               price_findings(job, result, {.engine = engine}, {.memory = &device.gpu().memory()});
               return std::move(result);
             });
           })
      .def("check",
           [](MirroredGpu& device, const Job& job, const Limits& limits) {
             return interruptibly(limits, [&](const EngineOptions& engine) {
               return check_kernel(device.gpu(), job,
                                   {.max_instructions = engine.max_instructions, .progress = engine.progress});
             });
           })
      .def("use_of", [](const MirroredGpu& device, const HostArray& array) { return device.use_of(array); })
      .def_property_readonly("target", [](MirroredGpu& device) { return name_of(device.gpu().machine().target); });
  py::class_<Recorder>(module, "Recorder")
      .def(py::init<const std::filesystem::path&, const std::string&, const Words&>())
      .def("save",
           [](Recorder& recorder, const std::string& identity, const Job& job, const HostArguments& arguments,
              const HostPointers& pointers) {
             return interruptibly({}, [&](const EngineOptions& engine) {
               return recorder.save(identity, job, arguments, pointers, engine);
             });
           })
      .def("add", &Recorder::add)
      .def("publish", &Recorder::publish);
}

void add_tools(py::module_& module) {
  module.def("compared", [](const Request& request, const Limits& limits) {
    return interruptibly(limits,
                         [&](const EngineOptions& engine) { return compared_run(request, {.engine = engine}).result; });
  });
  module.def("compare", [](const std::string& name_a, const Result& a, const std::string& name_b, const Result& b) {
    return rendered(ComparedRun{name_a, a}, ComparedRun{name_b, b});
  });
  module.def("layout", [](const Job& job, const std::optional<HostArguments>& arguments, const Limits& limits) {
    return rendered(interruptibly(limits, [&](const EngineOptions& engine) {
      const TemporaryFolder folder;
      return advise_layout({arguments ? with_saved_arrays(job, *arguments, folder.path()) : job}, {.engine = engine});
    }));
  });
  module.def("banks", [](const std::string& gpu, const Words& settings, const std::string& opcode,
                         const std::string& address, const std::string& active) {
    return rendered(analyse_banks(load_machine(gpu, settings), {opcode, address, active}));
  });
  module.def("inspect", [](const Request& request) {
    const auto report = [&](bool json) {
      return text_of(interruptibly({}, [&](const EngineOptions&) {
        const LoadOptions load{.kernel = request.kernel,
                               .defines = parse_defines(request.defines),
                               .include_folders = request.include_folders};
        Inspector inspector({.load = load, .gpu = request.gpu, .settings = request.settings});
        Words errors;
        std::string text = report_of(inspector, {request.input}, errors, {.json = json});
        if (!errors.empty()) throw InputError(joined(errors, "\n"));
        return text;
      }));
    };
    return Rendered(report(false), report(true));
  });
  module.def("machine_values", [](const std::string& gpu, const Words& settings) {
    std::map<std::string, std::string> values;
    for (const MachineValue& value : list_machine_values(gpu, settings)) values[value.key] = value.value;
    return values;
  });
  module.def("version", &version);
  module.def("data_folder", &data_folder);
}

}  // namespace
}  // namespace cdnasim::python

PYBIND11_MODULE(_core, module) {  // NOLINT(readability-identifier-naming)
  using namespace cdnasim::python;
  for (const auto add : {add_errors, add_inputs, add_result, add_device, add_tools}) add(module);
}
