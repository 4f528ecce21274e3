# Stands in for Windows' own commands. The machine is the JSON file that MACHINE names.

[Environment]::CurrentDirectory = Split-Path $env:MACHINE  # Which has files named \\.\PhysicalDrive1 and so on.

function Read-Machine { Get-Content -Raw $env:MACHINE | ConvertFrom-Json -AsHashtable }

function Edit-Machine([scriptblock]$Change) {
    $machine = Read-Machine
    & $Change $machine
    [IO.File]::WriteAllText("$env:MACHINE.new", ($machine | ConvertTo-Json -Depth 9))
    [IO.File]::Move("$env:MACHINE.new", $env:MACHINE, $true)
}

function Get-Disk { [CmdletBinding()] param() (Read-Machine).disks | ForEach-Object { [pscustomobject]$_ } }

function Get-PhysicalDisk {
    [CmdletBinding()] param()
    Get-Disk | ForEach-Object { [pscustomobject]@{ DeviceId = "$($_.Number)"; CanPool = $_.CanPool } }
}

function Get-CimInstance {
    [CmdletBinding()] param($ClassName, $Filter)
    switch ($ClassName) {
        'Win32_OperatingSystem' { @{ Version = '10.0.20348'; LastBootUpTime = [DateTime]::UnixEpoch.AddDays((Read-Machine).boots) } }
        'Win32_Processor' { @{ Name = 'Xeon ' } }
        'Win32_DiskDrive' { @{ PNPDeviceID = 'SCSI\DISK' } }
        'Win32_PageFileUsage' { (Read-Machine).page_files }
        default { throw "no class $ClassName" }
    }
}

function Get-PnpDeviceProperty {
    [CmdletBinding()] param($InstanceId, $KeyName)
    $known = @{ 'SCSI\DISK Parent' = 'PCI\NVME'; 'PCI\NVME Service' = 'stornvme'; 'PCI\NVME DriverVersion' = '10.0.20348.1' }
    @{ Data = $known["$InstanceId $($KeyName.Replace('DEVPKEY_Device_', ''))"] }
}

function Invoke-CimMethod {
    [CmdletBinding()] param($Namespace, $ClassName, $MethodName, $Arguments)
    $name = $Arguments.sValueName
    $field = $MethodName -like '*DWORD*' ? 'uValue' : 'sValue'
    if ($MethodName -like 'Set*') { Edit-Machine { $args[0].registry[$name] = $Arguments[$field] } }
    if (-not (Read-Machine).registry.ContainsKey($name)) { return @{ ReturnValue = 1 } }
    @{ ReturnValue = 0; $field = (Read-Machine).registry[$name] }
}

function Get-Service { [CmdletBinding()] param($Name) (Read-Machine).services[$Name] | Where-Object { $_ } }
function Set-Service { [CmdletBinding()] param($Name, $StartupType) Edit-Machine { $args[0].services[$Name].StartType = $StartupType } }
function Start-Service { [CmdletBinding()] param($Name) Edit-Machine { $args[0].services[$Name].Status = 'Running' } }
function Stop-Service { [CmdletBinding()] param($Name) Edit-Machine { $args[0].services[$Name].Status = 'Stopped' } }

function Get-ScheduledTask {
    [CmdletBinding()] param($TaskPath, $TaskName)
    (Read-Machine).tasks[$TaskName] | Where-Object { $_ } | ForEach-Object { @{ TaskName = $TaskName; State = $_ } }
}
function Disable-ScheduledTask { [CmdletBinding()] param($InputObject) Edit-Machine { $args[0].tasks[$InputObject.TaskName] = 'Disabled' } }
function Enable-ScheduledTask { [CmdletBinding()] param($InputObject) Edit-Machine { $args[0].tasks[$InputObject.TaskName] = 'Ready' } }
function New-ScheduledTaskAction($Execute, $Argument) { $Argument }
function New-ScheduledTaskSettingsSet { }
function Register-ScheduledTask($TaskName, $Action) { Edit-Machine { $args[0].tasks[$TaskName] = $Action } }
function Unregister-ScheduledTask($TaskName) { Edit-Machine { $args[0].tasks.Remove($TaskName) } }
function Start-ScheduledTask($TaskName) {
    sh -c "setsid -f '$PSHOME/pwsh' $((Read-Machine).tasks[$TaskName]) </dev/null >>'$env:MACHINE.log' 2>&1"
}

Export-ModuleMember -Function Get-Disk, Get-PhysicalDisk, Get-CimInstance, Get-PnpDeviceProperty, Invoke-CimMethod, Get-Service,
    Set-Service, Start-Service, Stop-Service, Get-ScheduledTask, Disable-ScheduledTask, Enable-ScheduledTask, New-ScheduledTaskAction,
    New-ScheduledTaskSettingsSet, Register-ScheduledTask, Unregister-ScheduledTask, Start-ScheduledTask
